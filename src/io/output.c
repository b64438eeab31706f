#include "io/output.h"

#include "files/replace.h"
#include "io/picture.h"
#include "io/snapshot.h"
#include "io/view.h"
#include "life/gather.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { MAX_PRINTED_SIDE = 1024, STREAM_BUFFER_BYTES = 256 << 10 };

typedef enum { SNAPSHOT, RLE, GZIPPED_RLE, CELLS, PICTURE, UNKNOWN } output_format;

static output_format format_of(const char *path)
{
    static const char *const names[UNKNOWN] = {"*.pbm", "*.rle", "*.rle.gz", "*.cells", "*.png"};
    output_format format = SNAPSHOT;
    while (format < UNKNOWN && fnmatch(names[format], path, FNM_CASEFOLD) != 0) format++;
    return format;
}

static bool check_ending(const char *path, halolife_error *error)
{
    return format_of(path) != UNKNOWN ||
           error_invalid(error,
                         "can't tell the format of '%s'; end its name in .pbm, .rle, .rle.gz, "
                         ".cells or .png",
                         path);
}

bool output_check(MPI_Comm comm, const char *path, check_means means, halolife_error *error)
{
    if (!check_ending(path, error)) return false;
    // All ranks write a snapshot, and rank 0 alone writes the other formats.
    if (format_of(path) == SNAPSHOT) return replace_check(comm, path, means, error);
    return error_agree(
        comm, ranks_own(comm) != 0 || replace_check(MPI_COMM_SELF, path, means, error), error);
}

bool output_is_snapshot(const char *path)
{
    return format_of(path) == SNAPSHOT;
}

bool output_is_rle(const char *path)
{
    return format_of(path) == RLE || format_of(path) == GZIPPED_RLE;
}

double output_bytes(const char *path, const life_metadata *metadata)
{
    return format_of(path) == PICTURE ? picture_bytes(metadata) : 0;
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

static bool sink_open(output_sink *sink, const char *path, halolife_error *error)
{
    if (!replace_begin(&sink->file, path, error)) return false;
    int fd = dup(sink->file.fd); // for zlib to close
    // T writes without compression. Level 6 would take several times as long as 3.
    sink->zlib = gzdopen(fd, format_of(path) == GZIPPED_RLE ? "w3" : "wT");
    if (sink->zlib) {
        gzbuffer(sink->zlib, STREAM_BUFFER_BYTES);
        sink->stream = fopencookie(sink, "w", (cookie_io_functions_t){.write = sink_write});
    }
    if (sink->stream) return true;
    note_failure(sink);
    if (!sink->zlib && fd >= 0) close(fd);
    return sink_close(sink, false, error);
}

// Collective. Only rank 0 uses `stream`. RLE and the infinite plane are cropped to the live cells.
// Other programs know no position in .cells, so there a bounded board or a region is written whole.
static bool write_text(FILE *stream, const text_format *format, const life_board *board,
                       cell_box box, const life_metadata *metadata, halolife_error *error)
{
    const bool is_rle = format == &write_rle, writes = board_get_plan(board)->rank == 0;
    const bool crops = is_rle || (metadata && metadata->unbounded && !metadata->region.width);
    if (crops && !gather_shrink_box(board, &box, error)) return false;
    text_writer text = {stream, metadata, box.top, box.left, box.rows, box.cols};
    if (metadata && is_rle && metadata->has_origin &&
        !gather_live_digest(board, metadata->left, metadata->top, &text.digest, error))
        return false;
    if (writes) format->begin(&text);
    if (!gather_runs(board, box, format->run, &text, error)) return false;
    if (writes) format->end(&text);
    return true;
}

bool output_write(const char *path, const life_board *board, const life_metadata *metadata,
                  halolife_error *error)
{
    const output_format format = format_of(path);
    if (!check_ending(path, error)) return false;
    if (format == SNAPSHOT) return snapshot_write(path, board, metadata, error);

    const board_plan *plan = board_get_plan(board);
    output_sink sink = {0};
    bool ok = plan->rank != 0 || sink_open(&sink, path, error);
    if (!error_agree(board_comm(board), ok, error)) return false;
    const text_format *text = format == CELLS ? &write_cells : &write_rle;
    ok = format == PICTURE
             ? picture_write(sink.stream, board, metadata, error)
             : write_text(sink.stream, text, board, view_box(metadata), metadata, error);
    ok = board_check(board, error) && ok;
    if (plan->rank == 0) ok = sink_close(&sink, ok, error);
    return error_agree(board_comm(board), ok, error);
}

bool output_check_print(const life_metadata *metadata, halolife_error *error)
{
    const cell_box view = view_box(metadata);
    return (view.rows <= MAX_PRINTED_SIDE && view.cols <= MAX_PRINTED_SIDE) ||
           error_invalid(error,
                         "a %s of %" PRId64 " x %" PRId64 " is too large to print (the limit is "
                         "%d a side); write a .png, .rle or .cells file, or print a smaller part "
                         "with --region%s",
                         metadata->region.width ? "region" : "board", view.rows, view.cols,
                         MAX_PRINTED_SIDE,
                         metadata->unbounded && !metadata->region.width
                             ? ", or bound it with --rows and --cols"
                             : "");
}

// The text is kept in memory until board_check has confirmed the cells.
bool output_print(FILE *stream, const life_board *board, const life_metadata *metadata,
                  halolife_error *error)
{
    const board_plan *plan = board_get_plan(board);
    char *text = NULL;
    size_t length = 0;
    FILE *held = open_memstream(&text, &length);
    bool ok = error_agree(board_comm(board), held || error_no_memory(error), error) &&
              write_text(held, &write_cells, board, view_box(metadata), NULL, error) &&
              board_check(board, error);
    const bool whole = held && !ferror(held) && fflush(held) == 0;
    for (size_t i = 0; whole && board_is_flipped(board) && i < length; i++)
        if (text[i] != '\n') text[i] = text[i] == 'O' ? '.' : 'O';
    if (ok && plan->rank == 0)
        ok = (whole && fwrite(text, 1, length, stream) == length && fflush(stream) == 0) ||
             error_failed(error, "can't print the board: %m");
    if (held) fclose(held);
    free(text);
    return error_agree(board_comm(board), ok, error);
}
