// The part of a move that crosses between ranks: batches of rows, from thread to thread. They go as
// plain rows, or as live words on a board that is sparse only.
#pragma once

#include "life/board.h"

#include <stdatomic.h>

// What a rank's threads share during one move.
typedef struct {
    const board_plan *plan;
    MPI_Comm comm;
    const row_partition *from, *to;
    int64_t message_bytes, batch_rows;
    _Atomic int64_t room; // rows that the rank may yet take in; relaxed, as it orders nothing
} band_migration;

void migrate_begin(band_migration *migration, const life_board *board, const row_partition *from,
                   const row_partition *to);

// For one thread.
size_t migrate_buffer_bytes(const board_plan *plan, const row_partition *table);

// From each strip's own thread, all at once. Sends the rows of `old` that go to other ranks, and
// receives those of `new` that come from others.
void migrate_rows(band_migration *migration, life_strip *old, life_strip *new, uint8_t *buffer);
