#include "io/chunk.h"

#include "base/integer.h"
#include "base/mpi/wait.h"

#include <stdlib.h>

enum {
    CHUNK_BYTES = 512 << 10, // stays in a core's cache from one step on it to the next
    ALL_CHUNKS_BYTES = 8 << 20,
};

bool chunk_create(row_chunk *chunk, const life_board *board, row_range rows, int shares,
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
        .bits = calloc(capacity, facts->row_bytes),
    };
    return chunk->bits || error_failed(error, "out of memory for a file's rows");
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
