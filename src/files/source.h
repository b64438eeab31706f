// A file that may be gzipped, as a stream of bytes or of numbered lines.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

enum { SOURCE_BUFFER_SIZE = 1 << 16, SOURCE_LINE_SIZE = 1024 };

// A callback that supplies uncompressed bytes, in place of a file.
typedef struct {
    void *context;
    size_t (*read)(void *context, uint8_t *bytes, size_t size); // short only at the end
} source_feed;

// A read error looks like the end of the file until source_close reports it.
typedef struct {
    const char *path;
    halolife_error *error;
    gzFile file; // NULL with a feed
    source_feed feed;
    void (*poll)(void);        // NULL, or called for each buffer, as for a watchdog
    const uint8_t *next, *end; // the unread part of the buffer, which is full after opening
    size_t held;               // bytes after `end`, kept back since they may be a closing Ctrl-Z
    bool binary;
    int64_t size;      // of the file as it is stored
    int64_t fetched;   // bytes so far, after decompression
    uint32_t checksum; // of those
    int64_t line;      // of the character that source_char gave last
    bool line_ended;
    uint8_t buffer[SOURCE_BUFFER_SIZE];
} file_source;

// Refuses all but a regular file, and skips a byte-order mark. Every later error goes to `error`.
bool source_open(file_source *source, const char *path, halolife_error *error);

// `name` is for messages.
void source_open_feed(file_source *source, const char *name, source_feed feed,
                      halolife_error *error);

// Returns `ok`, unless the file couldn't be read: that is the cause of whatever else seemed wrong.
bool source_close(file_source *source, bool ok);

// False if zlib has met an error in this file.
bool source_check_gzip(gzFile file, const char *name, halolife_error *error);

// Text ends at a Ctrl-Z that only padding follows, as DOS wrote it. From here on, all bytes count.
void source_begin_binary(file_source *source);

// Tops up the buffer, keeping what is unread. False at the end.
bool source_fill(file_source *source);

void source_skip_rest(file_source *source);

// The next size - 1 bytes, or as many as are left, as a string. They stay unread.
void source_look(file_source *source, char *text, size_t size);

// After a CR, skips what belongs to the same line end.
void source_finish_line_end(file_source *source);

// The next byte, or EOF, which stays unread.
static inline int source_peek(file_source *source)
{
    return source->next < source->end || source_fill(source) ? *source->next : EOF;
}

// The next character, or EOF. A line ends in '\n', whether the file has LF, CRLF, CR CR LF or CR.
static inline int source_char(file_source *source)
{
    int c = source_peek(source);
    if (c == EOF) return EOF;
    source->next++;
    source->line += source->line_ended;
    if (c == '\r') {
        source_finish_line_end(source);
        c = '\n';
    }
    source->line_ended = c == '\n';
    return c;
}

// Skips spaces and tabs, and peeks at the next byte.
int source_skip_blanks(file_source *source);

// The rest of the line, without blanks at its ends. False if it had to be cut short to fit.
bool source_line(file_source *source, char line[SOURCE_LINE_SIZE]);

// False if the file ends first.
bool source_bytes(file_source *source, uint8_t *bytes, size_t count);

// The next byte's offset in the file, after decompression.
int64_t source_offset(const file_source *source);

// These raise an error that names the file and the line.
void source_error(file_source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define source_invalid(source, ...) (source_error(source, __VA_ARGS__), false)
bool source_unexpected(file_source *source, int c, const char *expected); // always false
