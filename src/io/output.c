#include "io/output.h"

#include "files/replace.h"
#include "io/snapshot.h"
#include "io/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <zlib.h>

enum { MAX_PRINTED_SIDE = 1024, STREAM_BUFFER_BYTES = 256 << 10 };

typedef struct {
    const char *ending;
    board_writer *write;   // NULL: a snapshot, which all ranks write
    const char *zlib_mode; // T passes the bytes through; level 6 takes several times as long as 3
} output_format;

static const output_format formats[] = {
    {".pbm", NULL, NULL},          {".rle", write_rle, "wT"}, {".rle.gz", write_rle, "w3"},
    {".cells", write_cells, "wT"}, {".png", write_png, "wT"},
};

static const output_format *find_format(const char *path, halolife_error *error)
{
    size_t length = strlen(path);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        size_t ending = strlen(formats[i].ending);
        if (length >= ending && strcasecmp(path + length - ending, formats[i].ending) == 0)
            return &formats[i];
    }
    error_set(error, HALOLIFE_INVALID,
              "can't tell the format of '%s'; end its name in .pbm, .rle, .rle.gz, .cells or .png",
              path);
    return NULL;
}

bool output_is_frame_name(const char *name)
{
    char frame[NAME_MAX + 1];
    const int64_t generation = strtoll(name + strcspn(name, "0123456789"), NULL, 10);
    snprintf(frame, sizeof frame, OUTPUT_FRAME_NAME, generation);
    return strcmp(frame, name) == 0;
}

bool output_check(MPI_Comm comm, const char *path, check_means means, halolife_error *error)
{
    const output_format *format = find_format(path, error);
    if (!format) return false;
    if (!format->write) return replace_check(comm, path, means, error);
    int rank;
    MPI_Comm_rank(comm, &rank);
    return error_agree(comm, rank != 0 || replace_check(MPI_COMM_SELF, path, means, error), error);
}

bool output_is_snapshot(const char *path)
{
    const output_format *format = find_format(path, &(halolife_error){HALOLIFE_OK});
    return format && !format->write;
}

bool output_is_rle(const char *path)
{
    const output_format *format = find_format(path, &(halolife_error){HALOLIFE_OK});
    return format && format->write == write_rle;
}

double output_bytes(const char *path, const life_metadata *metadata)
{
    const output_format *format = find_format(path, &(halolife_error){HALOLIFE_OK});
    return format && format->write == write_png ? write_png_bytes(metadata) : 0;
}

// A stdio stream into a new file, through zlib, that remembers why it first failed.
typedef struct {
    replacement file;
    gzFile zlib;
    FILE *stream;
    int cause;
} output_sink;

static void note_failure(output_sink *sink)
{
    if (!sink->cause) sink->cause = errno ? errno : EIO;
}

static ssize_t sink_write(void *cookie, const char *bytes, size_t count)
{
    output_sink *sink = cookie;
    if (gzfwrite(bytes, 1, count, sink->zlib) == count) return (ssize_t)count;
    note_failure(sink);
    return 0;
}

static bool sink_close(output_sink *sink, bool ok, halolife_error *error)
{
    if (sink->stream && fclose(sink->stream) != 0) note_failure(sink);
    if (sink->zlib && gzclose(sink->zlib) != Z_OK) note_failure(sink);
    if (sink->cause)
        ok = error_failed(error, "can't write %s: %s", sink->file.path, strerror(sink->cause));
    return replace_end(&sink->file, ok, error);
}

static bool sink_open(output_sink *sink, const char *path, const char *zlib_mode,
                      halolife_error *error)
{
    if (!replace_begin(&sink->file, path, error)) return false;
    int fd = dup(sink->file.fd); // for zlib to close
    sink->zlib = gzdopen(fd, zlib_mode);
    if (sink->zlib) {
        gzbuffer(sink->zlib, STREAM_BUFFER_BYTES);
        sink->stream = fopencookie(sink, "w", (cookie_io_functions_t){.write = sink_write});
    }
    if (sink->stream) return true;
    note_failure(sink);
    if (!sink->zlib && fd >= 0) close(fd);
    return sink_close(sink, false, error);
}

bool output_write(const char *path, const life_board *board, const life_metadata *metadata,
                  halolife_error *error)
{
    const output_format *format = find_format(path, error);
    if (!format) return false;
    if (!format->write) return snapshot_write(path, board, metadata, error);

    const board_facts *facts = board_describe(board);
    output_sink sink = {0};
    bool ok = facts->rank != 0 || sink_open(&sink, path, format->zlib_mode, error);
    if (!error_agree(facts->comm, ok, error)) return false;
    ok = format->write(sink.stream, board, metadata, error);
    ok = board_check(board, error) && ok;
    if (facts->rank == 0) ok = sink_close(&sink, ok, error);
    return error_agree(facts->comm, ok, error);
}

bool output_check_print(const life_metadata *metadata, halolife_error *error)
{
    return (metadata->rows <= MAX_PRINTED_SIDE && metadata->cols <= MAX_PRINTED_SIDE) ||
           error_invalid(error,
                         "a board of %" PRId64 " x %" PRId64 " is too large to print (the limit is "
                         "%d a side); write a .png, .rle or .cells file%s",
                         metadata->rows, metadata->cols, MAX_PRINTED_SIDE,
                         metadata->unbounded ? ", or bound it with --rows and --cols" : "");
}

// The text is held back until all of it is known to be right.
bool output_print(FILE *stream, const life_board *board, halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    char *text = NULL;
    size_t length = 0;
    FILE *held = open_memstream(&text, &length);
    bool ok = error_agree(facts->comm, held || error_failed(error, "out of memory"), error) &&
              write_grid(held, board, error) && board_check(board, error);
    const bool whole = held && !ferror(held) && fflush(held) == 0;
    if (ok && facts->rank == 0)
        ok = (whole && fwrite(text, 1, length, stream) == length && fflush(stream) == 0) ||
             error_failed(error, "can't print the board: %s", strerror(errno));
    if (held) fclose(held);
    free(text);
    return error_agree(facts->comm, ok, error);
}
