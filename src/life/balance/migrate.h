// The part of a move that crosses between ranks: parcels of rows, from thread to thread. They go as
// plain rows, or as live words on a board that has only tiles.
#pragma once

#include "life/backend.h"
#include "life/board.h"

#include <stdatomic.h>

// What a rank's threads share during one move.
typedef struct {
    const board_facts *facts;
    const row_partition *from, *to;
    int64_t message_bytes, parcel_rows;
    _Atomic int64_t room; // rows that the rank may yet take in; relaxed, as it orders nothing
} band_shipment;

void ship_begin(band_shipment *shipment, const board_facts *facts, const row_partition *from,
                const row_partition *to);

// For one thread.
size_t ship_buffer_bytes(const board_facts *facts, const row_partition *table);

// From each strip's own thread, all at once. Sends the rows of `old` that go to other ranks, and
// receives those of `new` that come from others.
void ship_rows(band_shipment *shipment, life_strip *old, life_strip *new, uint8_t *buffer);
