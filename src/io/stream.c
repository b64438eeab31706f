// zlib reads the copy while it grows, so a gzipped stream stays packed there, and a bad stream is
// refused at its first fault rather than at its end.
#include "io/stream.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "base/text/number.h"
#include "files/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// zlib must not reach the copy's end early, so the copy leads by more than one read can consume.
enum { LEAD_BYTES = 16 * SOURCE_BUFFER_SIZE, POLL_MILLISECONDS = 100 };

// These bound a pattern's length, comments included. A cell in Life 1.06 takes up to 42 bytes.
static const double spare_bytes = 1e9, bytes_per_cell = 64;

typedef struct {
    const char *name, *directory;
    int pipe, copy; // zlib moves the copy's offset, so it is written with pwrite
    int64_t copied;
    bool ended;
    gzFile file;                // on the copy, which it owns
    const pattern_facts *facts; // so far
    halolife_error fault;       // the readers only see the end of the file
} input_stream;

static bool refuse_copy(const input_stream *stream, halolife_error *error)
{
    return error_invalid(error,
                         "can't keep a copy of %s in %s: %m; set TMPDIR to a directory with room "
                         "for it, or give a file",
                         stream->name, stream->directory);
}

static int create_nameless(const char *directory)
{
    int fd = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0) return fd;
    char path[PATH_MAX]; // network file systems lack O_TMPFILE
    snprintf(path, sizeof path, "%s/halolife-XXXXXX", directory);
    fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0) unlink(path);
    return fd;
}

static bool open_copy(input_stream *stream, halolife_error *error)
{
    struct stat status; // a file that the shell opened, as with <, can be read twice as it is
    stream->ended = fstat(stream->pipe, &status) == 0 && S_ISREG(status.st_mode);
    stream->copy = stream->ended ? dup(stream->pipe) : create_nameless(stream->directory);
    if (stream->copy < 0) return refuse_copy(stream, error);
    stream->file = gzdopen(stream->copy, "rb");
    if (!stream->file) close(stream->copy);
    return stream->file || error_no_memory(error);
}

static bool copy_more(input_stream *stream)
{
    wait_poll_watchdog();
    if (poll(&(struct pollfd){stream->pipe, POLLIN}, 1, POLL_MILLISECONDS) <= 0) return true;
    uint8_t bytes[SOURCE_BUFFER_SIZE];
    const ssize_t count = read(stream->pipe, bytes, sizeof bytes);
    if (count < 0)
        return errno == EINTR || errno == EAGAIN || error_cant_read(&stream->fault, stream->name);
    stream->ended = count == 0;
    for (ssize_t done = 0, part; done < count; done += part, stream->copied += part)
        if ((part = pwrite(stream->copy, bytes + done, count - done, stream->copied)) < 0)
            return refuse_copy(stream, &stream->fault);
    return true;
}

static bool check_length(input_stream *stream)
{
    const pattern_facts *facts = stream->facts;
    const pattern_box live = facts->live;
    const int64_t cols = min64(max64(facts->width, live.right - live.left), BOARD_MAX_SIDE);
    const int64_t rows = min64(max64(facts->height, live.bottom - live.top), BOARD_MAX_SIDE);
    const double most =
        spare_bytes + bytes_per_cell * (double)(rows * cols) + 2 * (double)facts->tree_bytes;
    return stream->ended || (double)gztell(stream->file) <= most ||
           error_invalid(&stream->fault,
                         "%s seems to have no end: it has gone on for %s, far more than its "
                         "pattern needs",
                         stream->name, number_of_bytes(most).text);
}

static size_t read_and_copy(void *context, uint8_t *bytes, size_t size)
{
    input_stream *stream = context;
    bool ok = stream->fault.status == HALOLIFE_OK && check_length(stream);
    while (ok && !stream->ended && stream->copied < gzoffset(stream->file) + LEAD_BYTES)
        ok = copy_more(stream);
    const size_t count = ok ? gzfread(bytes, 1, size, stream->file) : 0;
    if (ok && count < size && !stream->ended &&
        source_check_gzip(stream->file, stream->name, &stream->fault))
        error_set(&stream->fault, HALOLIFE_INVALID, "%s goes on after the end of its gzip stream",
                  stream->name);
    return count;
}

gzFile stream_survey(const char *path, pattern_pass pass, pattern_facts *facts,
                     halolife_error *error)
{
    const char *directory = getenv("TMPDIR");
    input_stream stream = {.name = pipe_name(path),
                           .directory = directory && *directory ? directory : P_tmpdir,
                           .pipe = pipe_open(path, error),
                           .facts = facts};
    if (stream.pipe < 0) return NULL;
    pass.feed = (source_feed){&stream, read_and_copy};
    const bool ok = open_copy(&stream, error) && pattern_read(stream.name, &pass, facts, error);
    close(stream.pipe);
    if (stream.fault.status != HALOLIFE_OK)
        *error = stream.fault;
    else if (stream.file && source_check_gzip(stream.file, stream.name, error) && ok &&
             (gzrewind(stream.file) == 0 || refuse_copy(&stream, error)))
        return stream.file;
    gzclose(stream.file);
    return NULL;
}

static bool next_block(stream_broadcast *stream)
{
    if (stream->is_last) return false;
    if (stream->copy)
        stream->count = (int)gzfread(stream->block, 1, STREAM_BLOCK_BYTES, stream->copy);
    ranks_broadcast(stream->comm, &stream->count, sizeof stream->count, 0);
    ranks_broadcast(stream->comm, stream->block, stream->count, 0);
    stream->used = 0;
    stream->is_last = stream->count < STREAM_BLOCK_BYTES;
    return true;
}

size_t stream_read(void *broadcast, uint8_t *bytes, size_t size)
{
    stream_broadcast *stream = broadcast;
    size_t done = 0;
    while (done < size && (stream->used < stream->count || next_block(stream))) {
        const int part = (int)min64((int64_t)(size - done), stream->count - stream->used);
        memcpy(bytes + done, stream->block + stream->used, part);
        stream->used += part;
        done += part;
    }
    return done;
}

void stream_finish(stream_broadcast *broadcast)
{
    while (next_block(broadcast)) continue;
}
