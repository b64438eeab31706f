#include "io/source.h"

#include "base/integer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

bool source_open(file_source *source, const char *path, halolife_error *error)
{
    struct stat status; // comes first, since opening a pipe can block
    if (stat(path, &status) != 0)
        return error_invalid(error, "can't read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) return error_invalid(error, "can't read %s: a directory", path);
    if (!S_ISREG(status.st_mode))
        return error_invalid(error,
                             "can't read %s: a pipe or a device; save the pattern to a file, "
                             "which every rank can read for itself",
                             path);
    gzFile file = gzopen(path, "rb");
    if (!file) return error_invalid(error, "can't read %s: %s", path, strerror(errno));
    *source = (file_source){
        .path = path, .error = error, .file = file, .size = status.st_size, .line = 1};
    source_fill(source);
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (source->fetched >= 3 && memcmp(source->next, byte_order_mark, 3) == 0) source->next += 3;
    return true;
}

bool source_close(file_source *source, bool ok)
{
    int fault;
    const char *message = gzerror(source->file, &fault);
    if (fault == Z_BUF_ERROR)
        ok = error_invalid(source->error, "%s: the gzip stream is cut off", source->path);
    else if (fault == Z_DATA_ERROR)
        ok = error_invalid(source->error, "%s: the gzip stream is damaged", source->path);
    else if (fault != Z_OK)
        ok = error_invalid(source->error, "can't read %s", message); // which names the file
    gzclose(source->file);
    return ok;
}

bool source_fill(file_source *source)
{
    const size_t count = gzfread(source->buffer, 1, sizeof source->buffer, source->file);
    source->next = source->buffer;
    source->end = source->buffer + count;
    source->fetched += (int64_t)count;
    source->checksum = crc32_z(source->checksum, source->buffer, count);
    return count > 0;
}

int source_skip_blanks(file_source *source)
{
    while (isblank(source_peek(source))) source_char(source);
    return source_peek(source);
}

bool source_line(file_source *source, char line[SOURCE_LINE_SIZE])
{
    size_t length = 0;
    bool whole = true;
    source_skip_blanks(source);
    for (int c; (c = source_char(source)) != EOF && c != '\n';) {
        if (length < SOURCE_LINE_SIZE - 1)
            line[length++] = (char)(c ? c : '?'); // a zero byte would hide what follows it
        else if (!isblank(c))
            whole = false;
    }
    while (length > 0 && isblank((unsigned char)line[length - 1])) length--;
    line[length] = '\0';
    return whole;
}

bool source_bytes(file_source *source, uint8_t *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        if (source_peek(source) == EOF) return false;
        const size_t part = min64((int64_t)(count - done), source->end - source->next);
        memcpy(bytes + done, source->next, part);
        source->next += part;
        done += part;
    }
    return true;
}

int64_t source_offset(const file_source *source)
{
    return source->fetched - (source->end - source->next);
}

void source_error(file_source *source, const char *format, ...)
{
    char cause[sizeof source->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(source->error, HALOLIFE_INVALID, "%s:%" PRId64 ": %s", source->path, source->line,
              cause);
}

bool source_unexpected(file_source *source, int c, const char *expected)
{
    if (c >= ' ' && c <= '~') return source_invalid(source, "expected %s, not '%c'", expected, c);
    return source_invalid(source, "expected %s, not the byte 0x%02X%s", expected, c,
                          c > 0x7f ? ", which isn't ASCII" : "");
}
