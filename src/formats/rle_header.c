#include "formats/rle_header.h"

#include "base/text/scan.h"
#include "formats/grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#define VERSION_LINE "#C halolife checkpoint "
#define ORIGIN_LINE "#C halolife origin "
#define DIGEST_LINE "#C halolife cells "
#define CHECK_LINE "#C halolife check "

enum { HASH_DIGITS = 16 };

static uint64_t hash_text(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

void rle_header_text(const life_metadata *metadata, int64_t left, int64_t top, int64_t cols,
                     int64_t rows, uint64_t digest, char text[RLE_HEADER_SIZE])
{
    char *end = text;
    end += sprintf(end, "#CXRLE Pos=%" PRId64 ",%" PRId64 " Gen=%" PRId64 "\n", left, top,
                   metadata->generation);
    if (metadata->region.width)
        end += sprintf(end, "#C " REGION_LABEL " %s\n", region_text(metadata->region).text);
    if (metadata->has_origin)
        end += sprintf(end,
                       VERSION_LINE "%d\n" ORIGIN_LINE "%" PRId64 " %016" PRIx64 "\n" DIGEST_LINE
                                    "%016" PRIx64 "\n",
                       RLE_CHECKPOINT_VERSION, metadata->origin.generation, metadata->origin.digest,
                       digest);
    char size[RLE_HEADER_SIZE / 2];
    sprintf(size, "x = %" PRId64 ", y = %" PRId64 ", rule = %s\n", cols, rows,
            grid_rule_text(metadata).text);
    stpcpy(end, size);
    if (metadata->has_origin) sprintf(end, CHECK_LINE "%016" PRIx64 "\n%s", hash_text(text), size);
}

void rle_header_add_line(rle_header *header, const char *line)
{
    const size_t length = strlen(header->checked);
    snprintf(header->checked + length, RLE_HEADER_SIZE - length, "%s\n", line);
}

// Unlike scan_integer, this allows no blank and no sign.
static bool scan_number(const char **text, int64_t *number)
{
    const size_t digits = strspn(*text, "0123456789");
    *number = strtoll(*text, NULL, 10);
    *text += digits;
    return digits > 0;
}

static bool scan_last_hash(const char *text, uint64_t *hash)
{
    *hash = strtoull(text, NULL, 16);
    return strspn(text, "0123456789abcdef") == HASH_DIGITS && !text[HASH_DIGITS];
}

// A comment that doesn't match one of ours exactly is taken to be another program's, and ignored.
bool rle_header_add_comment(rle_header *header, const char *line, halolife_error *error)
{
    rle_header read = *header;
    const char *rest = line;
    const bool is_check = scan_prefix(&rest, CHECK_LINE);
    if (is_check)
        read.is_checkpoint = scan_last_hash(rest, &read.check);
    else if (scan_prefix(&rest, VERSION_LINE))
        read.is_checkpoint = scan_number(&rest, &read.version) && !*rest;
    else if (scan_prefix(&rest, ORIGIN_LINE))
        read.is_checkpoint = scan_number(&rest, &read.origin.generation) &&
                             scan_prefix(&rest, " ") && scan_last_hash(rest, &read.origin.digest);
    else
        read.is_checkpoint = scan_prefix(&rest, DIGEST_LINE) && scan_last_hash(rest, &read.digest);
    if (!read.is_checkpoint) return true;
    *header = read;
    if (!is_check) rle_header_add_line(header, line);
    return header->version <= RLE_CHECKPOINT_VERSION ||
           error_invalid(error,
                         "the checkpoint has format version %" PRId64 ", and this release reads up "
                         "to version %d; use a later halolife",
                         header->version, RLE_CHECKPOINT_VERSION);
}

bool rle_header_check(const rle_header *header, uint64_t digest, halolife_error *error)
{
    if (!header->is_checkpoint) return true;
    if (header->check != hash_text(header->checked))
        return error_invalid(error,
                             "the checkpoint's header is damaged: it doesn't match its checksum");
    return digest == header->digest ||
           error_invalid(
               error,
               "the checkpoint is damaged or cut off: its cells have the digest %016" PRIx64
               ", and its header says %016" PRIx64,
               digest, header->digest);
}
