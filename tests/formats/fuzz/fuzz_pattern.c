// Any file is refused by a message that names it, or its two passes agree and its cells land on
// the board that is laid out for it. The seeds lead the fuzzer into each format.
#include "base/integer.h"
#include "formats/arrange.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A few lines of a macrocell can stand for 2^62 cells.
enum { MOST_CELLS_EXPANDED = 1 << 16 };

static void take_run(void *context, int64_t x, int64_t y, int64_t count)
{
    assert(count > 0);
    pattern_box *seen = context;
    *seen = (pattern_box){min64(seen->left, x), min64(seen->top, y), max64(seen->right, x + count),
                          max64(seen->bottom, y + 1)};
}

static void take_row(void *context, int64_t x, int64_t y, const uint8_t *bits, int64_t bytes)
{
    for (int64_t i = 0; i < 8 * bytes; i++)
        if (bits[i / 8] & 0x80 >> i % 8) take_run(context, x + i, y, 1);
}

static void check_second_pass(const char *path, const pattern_facts *first)
{
    const pattern_box live = first->live;
    const int64_t area = (live.right - live.left) * (live.bottom - live.top);
    if (area > MOST_CELLS_EXPANDED) return;
    pattern_box seen = {INT64_MAX, INT64_MAX, INT64_MIN, INT64_MIN};
    const pattern_pass pass = {.sink = {INT64_MIN, INT64_MAX, &seen, take_run, take_row}};
    pattern_facts second;
    halolife_error error;
    const bool ok = pattern_read(path, &pass, &second, &error);
    assert(ok && second.checksum == first->checksum);
    assert(area ? memcmp(&seen, &live, sizeof seen) == 0 : seen.left == INT64_MAX);
}

static void check_layouts(const char *path, const pattern_facts *pattern)
{
    static const parsed_request asked[] = {
        {.generations = 0},
        {.generations = 1000},
        {.generations = INT64_MAX},
        {.grid = {GRID_TORUS, 7, 64}},
        {.grid = {.cols = BOARD_MAX_SIDE}},
    };
    for (size_t i = 0; i < sizeof asked / sizeof *asked; i++) {
        arrangement layout;
        halolife_error error;
        if (!arrange_pattern(path, pattern, &asked[i], &layout, &error)) continue;
        const int64_t rows = layout.metadata.rows, cols = layout.metadata.cols;
        assert(min64(rows, cols) >= 1 && max64(rows, cols) <= BOARD_MAX_SIDE);
        const pattern_box live = pattern->live;
        if (live.left == live.right) continue;
        assert(layout.col + live.left >= 0 && layout.col + live.right <= cols);
        assert(layout.row + live.top >= 0 && layout.row + live.bottom <= rows);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("pattern", 0);
    const ssize_t written = write(file, data, size);
    assert(written == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    pattern_facts pattern;
    halolife_error error = {0};
    if (pattern_read(path, &(pattern_pass){0}, &pattern, &error)) {
        check_second_pass(path, &pattern);
        check_layouts(path, &pattern);
    } else {
        assert(error.status == HALOLIFE_INVALID && strstr(error.message, path));
    }
    close(file);
    return 0;
}
