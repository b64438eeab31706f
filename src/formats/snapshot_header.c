// The comments in a snapshot's header, as docs/reference/snapshots.md defines them.
#include "formats/snapshot_header.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef enum {
    FIELD_VERSION,
    FIELD_GENERATION,
    FIELD_RULE,
    FIELD_BOUNDARY,
    FIELD_UNBOUNDED,
    FIELD_POSITION,
    FIELD_DIGEST,
    FIELD_ORIGIN,
    FIELD_CHECK,
    FIELD_COUNT,
} header_field;

static const char *const field_names[FIELD_COUNT] = {
    "snapshot", "generation", "rule",   "boundary", "unbounded",
    "position", "digest",     "origin", "check",
};

enum { VALUE_SIZE = RULE_NAME_SIZE };

static void format_value(const snapshot_header *header, header_field field, char text[VALUE_SIZE])
{
    const life_metadata *metadata = &header->metadata;
    switch (field) {
    case FIELD_VERSION: snprintf(text, VALUE_SIZE, "%d", header->version); break;
    case FIELD_GENERATION: snprintf(text, VALUE_SIZE, "%" PRId64, metadata->generation); break;
    case FIELD_RULE: rule_name(metadata->rule, text); break;
    case FIELD_BOUNDARY: snprintf(text, VALUE_SIZE, metadata->torus ? "torus" : "dead"); break;
    case FIELD_UNBOUNDED: snprintf(text, VALUE_SIZE, metadata->unbounded ? "yes" : "no"); break;
    case FIELD_POSITION:
        snprintf(text, VALUE_SIZE, "%" PRId64 " %" PRId64, metadata->left, metadata->top);
        break;
    case FIELD_DIGEST: snprintf(text, VALUE_SIZE, "%016" PRIx64, header->digest); break;
    case FIELD_ORIGIN:
        snprintf(text, VALUE_SIZE, "%" PRId64 " %016" PRIx64, metadata->origin.generation,
                 metadata->origin.digest);
        break;
    default: snprintf(text, VALUE_SIZE, "%016" PRIx64, header->check);
    }
}

// The header with its fields before `end`.
static int format_header(const snapshot_header *header, header_field end,
                         char text[SNAPSHOT_HEADER_SIZE])
{
    int length = snprintf(text, SNAPSHOT_HEADER_SIZE, "P4\n");
    for (header_field field = 0; field < end; field++) {
        if (field == FIELD_ORIGIN && !header->metadata.has_origin) continue;
        char value[VALUE_SIZE];
        format_value(header, field, value);
        length += snprintf(text + length, SNAPSHOT_HEADER_SIZE - length, "# halolife %s %s\n",
                           field_names[field], value);
    }
    return length + snprintf(text + length, SNAPSHOT_HEADER_SIZE - length,
                             "%" PRId64 " %" PRId64 "\n", header->metadata.cols,
                             header->metadata.rows);
}

static uint64_t compute_check(const snapshot_header *header)
{
    char text[SNAPSHOT_HEADER_SIZE];
    return XXH3_64bits(text, format_header(header, FIELD_CHECK, text));
}

int snapshot_header_text(const snapshot_header *header, char text[SNAPSHOT_HEADER_SIZE])
{
    snapshot_header checked = *header;
    checked.check = compute_check(header);
    return format_header(&checked, FIELD_COUNT, text);
}

// This accepts too much, so take_field also checks that the value is written back as the same text.
static bool parse_value(snapshot_header *header, header_field field, const char *text)
{
    life_metadata *metadata = &header->metadata;
    char *rest;
    int64_t number = strtoll(text, &rest, 10);
    halolife_error ignored;
    switch (field) {
    case FIELD_VERSION: header->version = (int)number; return header->version > 0;
    case FIELD_GENERATION: metadata->generation = number; return number >= 0;
    case FIELD_RULE: return rule_parse(text, &metadata->rule, &ignored);
    case FIELD_BOUNDARY: metadata->torus = strcmp(text, "torus") == 0; return true;
    case FIELD_UNBOUNDED: metadata->unbounded = strcmp(text, "yes") == 0; return true;
    case FIELD_POSITION:
        metadata->left = number;
        metadata->top = strtoll(rest, NULL, 10);
        return true;
    case FIELD_DIGEST: header->digest = strtoull(text, NULL, 16); return true;
    case FIELD_ORIGIN:
        metadata->has_origin = true;
        metadata->origin = (run_origin){strtoull(rest, NULL, 16), number};
        return number >= 0;
    default: header->check = strtoull(text, NULL, 16); return true;
    }
}

static bool take_field(snapshot_header *header, header_field field, const char *text,
                       halolife_error *error)
{
    char canonical[VALUE_SIZE];
    bool ok = !(header->fields_seen & 1U << field) && parse_value(header, field, text);
    if (ok) format_value(header, field, canonical);
    if (!ok || strcmp(text, canonical) != 0)
        return error_invalid(error, "the snapshot's header is damaged at 'halolife %s %.60s'",
                             field_names[field], text);
    header->fields_seen |= 1U << field;
    return header->version <= SNAPSHOT_VERSION ||
           error_invalid(error,
                         "the snapshot has format version %d, and this release reads up to "
                         "version %d; use a later halolife",
                         header->version, SNAPSHOT_VERSION);
}

bool snapshot_header_comment(snapshot_header *header, const char *comment, halolife_error *error)
{
    comment += strspn(comment, " ");
    for (header_field field = 0; field < FIELD_COUNT; field++) {
        char start[VALUE_SIZE];
        int length = snprintf(start, sizeof start, "halolife %s ", field_names[field]);
        if (strncmp(comment, start, length) == 0)
            return take_field(header, field, comment + length, error);
    }
    return true;
}

bool snapshot_header_finish(snapshot_header *header, halolife_error *error)
{
    life_metadata *metadata = &header->metadata;
    if (!header->fields_seen) {
        metadata->rule = RULE_CONWAY;
        metadata->left = -(metadata->cols / 2);
        metadata->top = -(metadata->rows / 2);
        return true;
    }
    for (header_field field = 0; field < FIELD_COUNT; field++)
        if (field != FIELD_ORIGIN && !(header->fields_seen & 1U << field))
            return error_invalid(error,
                                 "the snapshot's header is damaged: it has no 'halolife %s' line",
                                 field_names[field]);
    return header->check == compute_check(header) ||
           error_invalid(error, "the snapshot's header is damaged: it doesn't match its checksum");
}

bool snapshot_check_digest(const char *path, const snapshot_header *header, uint64_t digest,
                           halolife_error *error)
{
    return header->version == 0 || digest == header->digest ||
           error_invalid(error,
                         "%s: the snapshot is damaged: its cells have the digest %016" PRIx64
                         ", and its header says %016" PRIx64,
                         path, digest, header->digest);
}
