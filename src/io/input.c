// Rank 0 surveys the file. Then each rank reads it again and keeps the cells of its own band.
#include "io/input.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "files/pipe.h"
#include "io/load.h"
#include "io/snapshot.h"
#include "io/stream.h"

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
    const char *path;
    bool piped;
    bool shared; // all ranks see the very same file
    file_survey survey;
    stream_broadcast stream; // if piped
};

bool input_blank_metadata(const input_request *request, life_metadata *metadata,
                          halolife_error *error)
{
    parsed_request asked;
    if (!arrange_parse_request(request, &asked, error)) return false;
    if (!asked.grid.rows || !asked.grid.cols)
        return error_invalid(error, "the board has no size: give --rows and --cols, or --input");
    *metadata = arrange_grid(asked.grid, asked.rule, 0);
    return true;
}

// Collective. It doesn't compare device numbers, because each node has its own.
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

// The survey skips the cells of a binary PBM that fills the board, which the ranks read in
// parallel. But if it has no digest and isn't shared, only a checksum shows that its copies agree.
static bool survey_file(input_file *input, pattern_pass pass, const parsed_request *asked,
                        halolife_error *error)
{
    pattern_facts *pattern = &input->survey.pattern;
    arrangement *layout = &input->survey.layout;
    pass.skip_raster = true;
    if (!pattern_read(input->path, &pass, pattern, error)) return false;
    if (!pattern->raster_skipped) return true;
    if ((pattern->snapshot.version || input->shared) &&
        arrange_pattern(input->path, pattern, asked, layout, error) &&
        layout->metadata.rows == pattern->height && layout->metadata.cols == pattern->width &&
        (pattern_has_true_cells(pattern) || !layout->metadata.torus))
        return true;
    pass.skip_raster = false;
    return pattern_read(input->path, &pass, pattern, error);
}

static bool survey_input(input_file *input, const input_request *request, halolife_error *error)
{
    parsed_request asked;
    if (!arrange_parse_request(request, &asked, error)) return false;
    file_survey *survey = &input->survey;
    survey->any_rule = asked.has_rule;
    const pattern_pass pass = {.any_rule = asked.has_rule, .poll = wait_poll_watchdog};
    if (input->piped) {
        input->stream.copy = stream_survey(input->path, pass, &survey->pattern, error);
        if (!input->stream.copy) return false;
    } else if (!survey_file(input, pass, &asked, error)) {
        return false;
    }
    return arrange_pattern(pipe_name(input->path), &survey->pattern, &asked, &survey->layout,
                           error);
}

input_file *input_open(MPI_Comm comm, const char *path, const input_request *request,
                       life_metadata *metadata, halolife_error *error)
{
    const int rank = ranks_own(comm);
    bool piped = rank == 0 && pipe_is_meant(path);
    ranks_broadcast(comm, &piped, sizeof piped, 0);
    if (pipe_is_standard_input(path) &&
        !error_agree(comm, rank == 0 || pipe_discard_standard_input(error), error))
        return NULL;
    const bool shared = !piped && is_shared(comm, path);

    input_file *input = calloc(1, sizeof *input);
    bool ok = input || error_no_memory(error);
    if (ok) {
        input->path = path;
        input->piped = piped;
        input->shared = shared;
    }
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
    // The dead cells around a picture are stored if the background is alive.
    if (pattern_has_true_cells(pattern) &&
        rule_background_is_alive(metadata->rule, metadata->generation))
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

    MPI_Comm comm = board_comm(board);
    pattern_pass pass = {.any_rule = survey->any_rule, .poll = wait_poll_watchdog};
    input->stream.comm = comm;
    if (input->piped) pass.feed = (source_feed){&input->stream, stream_read};
    const bool ok = load_band(pipe_name(input->path), pass, pattern, &survey->layout, board, error);
    if (input->piped) stream_finish(&input->stream);
    return error_agree(comm, ok, error);
}

void input_close(input_file *input)
{
    if (input) gzclose(input->stream.copy);
    free(input);
}
