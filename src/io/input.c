// Rank 0 surveys the file. Then each rank reads it again and keeps the cells of its own band.
#include "io/input.h"

#include "base/integer.h"
#include "base/ranks.h"
#include "io/arrange.h"

#include <stdlib.h>
#include <string.h>

// Plain data, which rank 0 sends to the others.
typedef struct {
    pattern_facts pattern;
    arrangement layout;
    input_warnings warnings;
    bool any_rule;
} file_survey;

struct input_file {
    char *path;
    file_survey survey;
};

bool input_blank_scene(const input_request *request, life_scene *scene, halolife_error *error)
{
    user_wishes wishes;
    if (!arrange_wishes(request, &wishes, error)) return false;
    if (!wishes.grid.rows || !wishes.grid.cols)
        return error_invalid(error, "the board has no size: give --rows and --cols, or --input");
    *scene = arrange_grid(wishes.grid, wishes.rule, 0);
    return true;
}

static bool survey_file(const char *path, const input_request *request, file_survey *survey,
                        halolife_error *error)
{
    user_wishes wishes;
    if (!arrange_wishes(request, &wishes, error)) return false;
    survey->any_rule = wishes.has_rule;
    pattern_pass pass = {.any_rule = wishes.has_rule, .skip_raster = true};
    pattern_facts *pattern = &survey->pattern;
    arrangement *layout = &survey->layout;
    if (!pattern_read(path, &pass, pattern, error)) return false;
    if (pattern->raster_skipped) {
        // At its own size, a P4 is left to the ranks, which read it in parallel.
        if (arrange_pattern(path, pattern, &wishes, layout, error) &&
            layout->scene.rows == pattern->height && layout->scene.cols == pattern->width)
            return true;
        pass.skip_raster = false;
        if (!pattern_read(path, &pass, pattern, error)) return false;
    }
    return arrange_pattern(path, pattern, &wishes, layout, error);
}

input_file *input_open(MPI_Comm comm, const char *path, const input_request *request,
                       life_scene *scene, halolife_error *error)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    input_file *input = calloc(1, sizeof *input);
    if (input) input->path = strdup(path);
    bool ok = (input && input->path) || error_failed(error, "out of memory");
    if (ok && rank == 0) ok = survey_file(path, request, &input->survey, error);
    if (!error_agree(comm, ok, error)) {
        input_close(input);
        return NULL;
    }
    ranks_broadcast(comm, &input->survey, sizeof input->survey, 0);
    *scene = input->survey.layout.scene;
    return input;
}

// The survey showed that all cells fit, but the file may have changed since, so these two clip.
typedef struct {
    life_board *board;
    const arrangement *layout;
    uint8_t *row; // room for a plain row
    int64_t row_bytes;
} band_loader;

static void load_run(void *context, int64_t x, int64_t y, int64_t count)
{
    const band_loader *loader = context;
    const arrangement *layout = loader->layout;
    if (layout->col + x >= 0 && layout->col + x + count <= layout->scene.cols)
        board_set_cells(loader->board, layout->row + y, layout->col + x, count);
}

static void load_row(void *context, int64_t x, int64_t y, const uint8_t *bits, int64_t bytes)
{
    const band_loader *loader = context;
    const int64_t col = loader->layout->col + x, shift = col & 7, start = (col - shift) / 8;
    memset(loader->row, 0, loader->row_bytes);
    for (int64_t i = max64(0, -start); i < min64(bytes + 1, loader->row_bytes - start); i++) {
        const unsigned before = i > 0 ? bits[i - 1] : 0, here = i < bytes ? bits[i] : 0;
        loader->row[start + i] = (uint8_t)((before << 8 | here) >> shift);
    }
    board_set_rows(loader->board, loader->layout->row + y, 1, loader->row);
}

static bool load_band(const input_file *input, life_board *board, halolife_error *error)
{
    const board_facts *band = board_describe(board);
    const file_survey *survey = &input->survey;
    const int64_t top = band->first_row - survey->layout.row, bottom = top + band->band_rows;
    if (max64(top, survey->pattern.live.top) >= min64(bottom, survey->pattern.live.bottom))
        return true;

    band_loader loader = {board, &survey->layout, malloc(band->row_bytes),
                          (int64_t)band->row_bytes};
    if (!loader.row) return error_failed(error, "out of memory");
    const pattern_pass pass = {.any_rule = survey->any_rule,
                               .sink = {top, bottom, &loader, load_run, load_row}};
    pattern_facts pattern;
    const bool ok = pattern_read(input->path, &pass, &pattern, error);
    free(loader.row);
    if (!ok || pattern.checksum == survey->pattern.checksum) return ok;
    return error_invalid(error, "%s changed while it was read, or differs between the nodes",
                         input->path);
}

input_warnings input_describe_warnings(const input_file *input)
{
    return input->survey.warnings;
}

int64_t input_load_bytes(const input_file *input)
{
    return input->survey.pattern.tree_bytes;
}

bool input_load(input_file *input, life_board *board, halolife_error *error)
{
    const pattern_facts *pattern = &input->survey.pattern;
    if (pattern->raster_skipped)
        return snapshot_read(input->path, &pattern->snapshot, board, error);
    return error_agree(board_describe(board)->comm, load_band(input, board, error), error);
}

void input_close(input_file *input)
{
    if (input) free(input->path);
    free(input);
}

bool input_snapshot_header(MPI_Comm comm, const char *path, snapshot_header *header,
                           halolife_error *error)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    pattern_facts pattern = {0};
    bool ok =
        rank != 0 || pattern_read(path, &(pattern_pass){.skip_raster = true}, &pattern, error);
    if (ok && pattern.snapshot.version && !pattern.raster_skipped)
        ok = error_invalid(error, "it is gzipped or converted to text, which must be undone first");
    *header = pattern.snapshot;
    ranks_broadcast(comm, header, sizeof *header, 0);
    return error_agree(comm, ok, error);
}
