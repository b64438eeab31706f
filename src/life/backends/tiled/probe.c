#include "life/backends/tiled/tiled.h"

#include "life/backends/tiled/pass.h"

#include <math.h>
#include <string.h>

// Two generations tell what is active, and need two rows beyond the tile.
enum { WINDOWS = 32, GENERATIONS = 2, ROWS = TILE_SIDE + 2 * GENERATIONS };

static int count_windows(const backend_spec *spec)
{
    return (int)min64(WINDOWS, divide_up(spec->cols, TILE_SIDE));
}

double tiled_probe_cost(const backend_spec *spec, double row_cells)
{
    const double reading_a_row = 12 * row_cells + 3000 * count_windows(spec);
    return ROWS * reading_a_row +
           pass_guess_cost(spec->kernel, GENERATIONS, count_windows(spec), 0);
}

// From 0 up to 1. Steps of an irrational size spread any run of samples evenly.
static double spread(uint64_t number, uint64_t step)
{
    return ldexp((double)((number * step) >> 11), -53);
}

// The 64 cells from a byte before `first` on.
static uint64_t read_word(const uint8_t *plain, int64_t bytes, int64_t first)
{
    uint64_t word = 0;
    for (int64_t at = first - 1; at < first + 7; at++)
        word = word << 8 | (at >= 0 && at < bytes ? plain[at] : 0);
    return word;
}

double tiled_probe(const life_strip *strip, const kernel_routine *routine, const strip_step *step,
                   uint64_t number, uint8_t *plain)
{
    const backend_spec *spec = strip->spec;
    const row_range live = backend_live_rows(strip);
    if (!range_count(live)) return 0;
    const double down = spread(number, 0x9e3779b97f4a7c15),
                 across = spread(number, 0x6a09e667f3bcc909);
    const int64_t first =
        live.first + (int64_t)(down * (double)max64(0, range_count(live) - TILE_SIDE));
    const int64_t top = first - TILE_MARGIN, bytes = divide_up(spec->cols, 8);
    const row_range rows =
        range_overlap((row_range){first - GENERATIONS, first - GENERATIONS + ROWS}, strip->rows);

    const int count = count_windows(spec);
    const double spacing = (double)max64(0, bytes - TILE_SIDE / 8) / count;
    tile_window windows[WINDOWS];
    memset(windows, 0, count * sizeof *windows);
    for (int64_t row = rows.first; row < rows.end; row++) {
        strip->backend->get_rows(strip, (row_range){row, row + 1}, plain);
        for (int i = 0; i < count; i++)
            windows[i].rows[row - top] = read_word(plain, bytes, (int64_t)((i + across) * spacing));
    }

    const tile_limits limits = {
        {0, TILE_WINDOW},
        UINT64_MAX,
        {(int)(rows.first - top) + GENERATIONS, (int)(rows.end - top) - GENERATIONS},
        TILE_OWN_COLS};
    double active = 0, alive = 0;
    for (int i = 0; i < count; i++) {
        const unsigned outcome =
            spec->kernel->advance(routine, &(tile_cells){0}, &windows[i],
                                  &(tile_pass){GENERATIONS, &limits, .from = step->from});
        active += outcome & TILE_ACTIVE ? 1.0 / count : 0;
        alive += outcome & TILE_ALIVE ? 1.0 / count : 0;
    }
    // A tile also wakes for what is active in its margin. That is 1.78 times the area, but partly
    // the same objects.
    const double awake = 1 - pow(fmax(0, 1 - active), 1.5);
    const double tiles =
        (double)(divide_up(range_count(live) + 2 * spec->depth * !spec->alone, TILE_SIDE) *
                 divide_up(spec->cols, TILE_SIDE));
    return pass_guess_cost(spec->kernel, step->generations, awake * tiles,
                           fmax(alive, awake) * tiles);
}
