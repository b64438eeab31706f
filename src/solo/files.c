// Loading and saving a board of one process, with the program's readers and writers.
#include "base/text/number.h"
#include "files/disk.h"
#include "io/input.h"
#include "io/output.h"
#include "solo/board.h"

halolife_solo *halolife_solo_load(const char *path, const halolife_solo_config *config,
                                  halolife_error *error)
{
    input_request asked;
    life_metadata metadata;
    input_file *input = solo_read_config(config, &asked, error)
                            ? input_open(RANKS_SOLO, path, &asked, &metadata, error)
                            : NULL;
    if (!input) return NULL;
    // A bounded board keeps this engine however long it runs.
    const board_request request = {.threads = config->threads,
                                   .generations = metadata.unbounded ? 0 : BOARD_MAX_GENERATION,
                                   .pattern_tiles = input_count_tiles(input),
                                   .other_bytes = input_load_bytes(input)};
    halolife_solo *board = solo_create(&metadata, request, error);
    if (board) board->warnings = input_describe_warnings(input);
    const bool filled = board && input_load(input, board->engine, error);
    input_close(input);
    return solo_finish(board, filled, error);
}

const char *halolife_solo_warning(const halolife_solo *board, int index)
{
    return index >= 0 && index < board->warnings.count ? board->warnings.lines[index] : NULL;
}

// A vast board takes little memory, but its snapshot would fill the disk before it failed. Whatever
// else is wrong with the path is left for the writer to tell.
static bool check_disk(const char *path, const life_metadata *metadata, halolife_error *error)
{
    if (!output_is_snapshot(path)) return true;
    const double bytes = (double)metadata->rows * (double)divide_up(metadata->cols, 8);
    const double room = disk_of_file(path).free_bytes;
    return bytes <= room ||
           error_failed(error, "%s needs %s, and its disk has %s free; .rle holds only live cells",
                        path, number_of_bytes(bytes).text, number_of_bytes(room).text);
}

bool halolife_solo_save(const halolife_solo *board, const char *path, halolife_error *error)
{
    life_metadata metadata = board->metadata;
    metadata.generation = board_generation(board->engine);
    return check_disk(path, &metadata, error) &&
           output_write(path, board->engine, &metadata, error);
}
