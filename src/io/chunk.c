#include "io/chunk.h"

#include "base/integer.h"
#include "base/wait.h"

#include <stdlib.h>

enum {
    CHUNK_BYTES = 512 << 10, // stays in a core's cache from one step on it to the next
    ALL_CHUNKS_BYTES = 8 << 20,
    SLACK_BYTES = 9, // that chunk_cells may read past the last row
};

bool chunk_create_share(row_chunk *chunk, const life_board *board, row_range rows, int shares,
                        halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    int64_t bytes = min64(CHUNK_BYTES, ALL_CHUNKS_BYTES / shares);
    int64_t capacity = min64(divide_up(bytes, (int64_t)facts->row_bytes), facts->rows);
    *chunk = (row_chunk){
        .first = rows.first,
        .end = rows.end,
        .capacity = capacity,
        .row_bytes = facts->row_bytes,
        .bits = calloc(capacity * facts->row_bytes + SLACK_BYTES, 1),
    };
    return chunk->bits || error_failed(error, "out of memory for a file's rows");
}

bool chunk_create(row_chunk *chunk, const life_board *board, halolife_error *error)
{
    bool ok = chunk_create_share(chunk, board, board_band(board), 1, error);
    if (error_agree(board_describe(board)->comm, ok, error)) return true;
    chunk_destroy(chunk);
    return false;
}

void chunk_destroy(row_chunk *chunk)
{
    free(chunk->bits);
}

bool chunk_next(row_chunk *chunk)
{
    wait_attend();
    chunk->first += chunk->count;
    chunk->count = max64(0, min64(chunk->capacity, chunk->end - chunk->first));
    return chunk->count > 0;
}

static bool all_zero(const uint8_t *bytes, size_t count)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0;
}

bool chunk_next_live(row_chunk *chunk, const life_board *board)
{
    for (;;) {
        chunk->first = board_next_live_row(board, chunk->first + chunk->count);
        chunk->count = 0;
        if (!chunk_next(chunk)) return false;
        board_get_rows(board, chunk->first, chunk->count, chunk->bits);
        if (!all_zero(chunk->bits, chunk_bytes(chunk))) return true;
    }
}

bool chunk_row_is_empty(const row_chunk *chunk, int64_t row)
{
    return all_zero(chunk_row(chunk, row), chunk->row_bytes);
}
