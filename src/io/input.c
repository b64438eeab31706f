// Rank 0 surveys the file. Then each rank reads it again and keeps the cells of its own band.
#include "io/input.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "files/pipe.h"
#include "io/load.h"
#include "io/relay.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Plain data, which rank 0 sends to the others.
typedef struct {
    pattern_facts pattern;
    arrangement layout;
    bool any_rule;
} file_survey;

struct input_file {
    char *path;
    bool piped;
    input_stream *stream; // if so, on rank 0
    bool shared;          // if not: all ranks see the very same file
    file_survey survey;
};

bool input_blank_metadata(const input_request *request, life_metadata *metadata,
                          halolife_error *error)
{
    user_wishes wishes;
    if (!arrange_wishes(request, &wishes, error)) return false;
    if (!wishes.grid.rows || !wishes.grid.cols)
        return error_invalid(error, "the board has no size: give --rows and --cols, or --input");
    *metadata = arrange_grid(wishes.grid, wishes.rule, 0);
    return true;
}

// Collective. Device numbers are each node's own, so they say nothing.
static bool is_shared(MPI_Comm comm, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    const int64_t mine[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                            status.st_ctim.tv_nsec};
    int64_t first[sizeof mine / sizeof *mine];
    memcpy(first, mine, sizeof mine);
    ranks_broadcast(comm, first, sizeof first, 0);
    int same = memcmp(first, mine, sizeof mine) == 0;
    ranks_reduce(comm, &same, 1, MPI_INT, MPI_LAND);
    return same;
}

// At its own size, a P4 is left to the ranks, which read it in parallel. But without a digest,
// nothing would then show that their copies differ.
static bool survey_file(input_file *input, pattern_pass pass, const user_wishes *wishes,
                        halolife_error *error)
{
    pattern_facts *pattern = &input->survey.pattern;
    arrangement *layout = &input->survey.layout;
    pass.skip_raster = true;
    if (!pattern_read(input->path, &pass, pattern, error)) return false;
    if (!pattern->raster_skipped) return true;
    if ((pattern->snapshot.version || input->shared) &&
        arrange_pattern(input->path, pattern, wishes, layout, error) &&
        layout->metadata.rows == pattern->height && layout->metadata.cols == pattern->width)
        return true;
    pass.skip_raster = false;
    return pattern_read(input->path, &pass, pattern, error);
}

static bool survey_input(input_file *input, const input_request *request, halolife_error *error)
{
    user_wishes wishes;
    if (!arrange_wishes(request, &wishes, error)) return false;
    file_survey *survey = &input->survey;
    survey->any_rule = wishes.has_rule;
    const pattern_pass pass = {.any_rule = wishes.has_rule, .attend = wait_attend};
    if (input->piped) {
        input->stream = stream_open(input->path, error);
        if (!input->stream || !stream_survey(input->stream, pass, &survey->pattern, error))
            return false;
    } else if (!survey_file(input, pass, &wishes, error)) {
        return false;
    }
    return arrange_pattern(pipe_name(input->path), &survey->pattern, &wishes, &survey->layout,
                           error);
}

input_file *input_open(MPI_Comm comm, const char *path, const input_request *request,
                       life_metadata *metadata, halolife_error *error)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    bool piped = rank == 0 && pipe_is_meant(path);
    ranks_broadcast(comm, &piped, sizeof piped, 0);
    if (pipe_is_standard_input(path) &&
        !error_agree(comm, rank == 0 || pipe_discard_standard_input(error), error))
        return NULL;
    const bool shared = !piped && is_shared(comm, path);

    input_file *input = malloc(sizeof *input);
    if (input) *input = (input_file){.path = strdup(path), .piped = piped, .shared = shared};
    bool ok = (input && input->path) || error_failed(error, "out of memory");
    if (ok && rank == 0) ok = survey_input(input, request, error);
    if (!error_agree(comm, ok, error)) {
        input_close(input);
        return NULL;
    }
    ranks_broadcast(comm, &input->survey, sizeof input->survey, 0);
    *metadata = input->survey.layout.metadata;
    return input;
}

input_warnings input_describe_warnings(const input_file *input)
{
    return input->survey.pattern.warnings;
}

int64_t input_load_bytes(const input_file *input)
{
    return input->survey.pattern.tree_bytes;
}

double input_count_tiles(const input_file *input)
{
    const pattern_facts *pattern = &input->survey.pattern;
    const life_metadata *metadata = &input->survey.layout.metadata;
    const double rows = (double)(pattern->live.bottom - pattern->live.top);
    const double cols = (double)(pattern->live.right - pattern->live.left);
    // A picture that fills the board is most likely a soup.
    if (pattern->is_pbm && 4 * rows * cols > (double)metadata->rows * (double)metadata->cols)
        return 0;
    return pattern_count_tiles(pattern);
}

bool input_check(MPI_Comm comm, const input_file *input, halolife_error *error)
{
    const pattern_facts *pattern = &input->survey.pattern;
    return !pattern->raster_skipped ||
           snapshot_check_length(comm, input->path, &pattern->snapshot, error);
}

bool input_load(input_file *input, life_board *board, halolife_error *error)
{
    const file_survey *survey = &input->survey;
    const pattern_facts *pattern = &survey->pattern;
    if (pattern->raster_skipped)
        return snapshot_read(input->path, &pattern->snapshot, board, error);

    MPI_Comm comm = board_describe(board)->comm;
    pattern_pass pass = {.any_rule = survey->any_rule, .attend = wait_attend};
    stream_relay *relay = NULL;
    if (input->piped) {
        relay = relay_begin(comm, input->stream, error);
        if (!relay) return false;
        pass.feed = relay_feed(relay);
    }
    const bool ok = load_band(pipe_name(input->path), pass, pattern, &survey->layout, board, error);
    if (relay) relay_end(relay);
    return error_agree(comm, ok, error);
}

void input_close(input_file *input)
{
    if (!input) return;
    stream_close(input->stream);
    free(input->path);
    free(input);
}
