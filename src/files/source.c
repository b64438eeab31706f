#include "files/source.h"

#include "base/integer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

enum { CTRL_Z = 0x1a };

static void begin(file_source *source)
{
    source->line = 1;
    source->next = source->end = source->buffer;
    source_fill(source);
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (source->fetched >= 3 && memcmp(source->next, byte_order_mark, 3) == 0) source->next += 3;
}

bool source_open(file_source *source, const char *path, halolife_error *error)
{
    struct stat status; // comes first, since opening a pipe can block
    if (stat(path, &status) != 0) return error_cant_read(error, path);
    if (S_ISDIR(status.st_mode)) return error_invalid(error, "can't read %s: a directory", path);
    if (!S_ISREG(status.st_mode))
        return error_invalid(error, "can't read %s: a pipe or a device, where a file is needed",
                             path);
    gzFile file = gzopen(path, "rb");
    if (!file) return error_cant_read(error, path);
    *source = (file_source){.path = path, .error = error, .file = file, .size = status.st_size};
    begin(source);
    return true;
}

void source_open_feed(file_source *source, const char *name, source_feed feed,
                      halolife_error *error)
{
    *source = (file_source){.path = name, .error = error, .feed = feed};
    begin(source);
}

bool source_check_gzip(gzFile file, const char *name, halolife_error *error)
{
    int fault;
    const char *message = gzerror(file, &fault);
    if (fault == Z_OK) return true;
    if (fault == Z_BUF_ERROR) return error_invalid(error, "%s: the gzip stream is cut off", name);
    if (fault == Z_DATA_ERROR) return error_invalid(error, "%s: the gzip stream is damaged", name);
    const char *cause = strrchr(message, ':'); // what comes before is zlib's name for the file
    return error_invalid(error, "can't read %s: %s", name, cause ? cause + 2 : message);
}

bool source_close(file_source *source, bool ok)
{
    if (!source->file) return ok;
    ok = source_check_gzip(source->file, source->path, source->error) && ok;
    gzclose(source->file);
    return ok;
}

void source_begin_binary(file_source *source)
{
    source->binary = true;
    source->end += source->held;
    source->held = 0;
}

// Keeps back a Ctrl-Z and padding at the buffer's end, until the next fill shows if text follows.
static void hold_back_ctrl_z(file_source *source)
{
    const uint8_t *end = source->end;
    for (const uint8_t *c = end; c > source->next && (c[-1] == CTRL_Z || !c[-1] || isspace(c[-1]));
         c--)
        if (c[-1] == CTRL_Z) source->end = c - 1;
    if (end - source->end > SOURCE_BUFFER_SIZE / 2) source->end = end; // too much to be padding
    source->held = end - source->end;
}

bool source_fill(file_source *source)
{
    if (source->poll) source->poll();
    const size_t kept = source->end - source->next + source->held;
    memmove(source->buffer, source->next, kept);
    uint8_t *fresh = source->buffer + kept;
    const size_t room = sizeof source->buffer - kept;
    const size_t count = source->file ? gzfread(fresh, 1, room, source->file)
                                      : source->feed.read(source->feed.context, fresh, room);
    source->next = source->buffer;
    source->end = fresh + count;
    source->fetched += (int64_t)count;
    source->checksum = crc32_z(source->checksum, fresh, count);
    if (!source->binary) hold_back_ctrl_z(source);
    return source->next < source->end;
}

void source_skip_rest(file_source *source)
{
    source_begin_binary(source);
    do source->next = source->end;
    while (source_fill(source));
}

void source_look(file_source *source, char *text, size_t size)
{
    if (source->end - source->next < (int64_t)size - 1) source_fill(source);
    const size_t length = min64(source->end - source->next, (int64_t)size - 1);
    memcpy(text, source->next, length);
    text[length] = '\0';
}

// A file that was converted to CRLF more than once has several CRs before each LF.
void source_finish_line_end(file_source *source)
{
    char ahead[sizeof "\r\r\r\n"];
    source_look(source, ahead, sizeof ahead);
    const size_t returns = strspn(ahead, "\r");
    if (ahead[returns] == '\n') source->next += returns + 1;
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
    return source->fetched - (int64_t)source->held - (source->end - source->next);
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
