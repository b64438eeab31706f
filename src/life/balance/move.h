// Moving rows between strips, at a generation where all of them stand.
//
// Each strip that changes is made anew beside the old one, which takes address space but no memory
// yet. Its own thread then fills it, while the old strips give their memory back as they go.
#pragma once

#include "life/band.h"

typedef struct band_move band_move;

// Collective. Gets all that a move to `table` needs, from whatever the partition will be by then.
// NULL on all ranks, with nothing changed, if some rank lacks the memory.
band_move *move_prepare(life_board *board, const row_partition *table);

// Collective. Can't fail, and frees the move. Returns how many rows changed their strip.
int64_t move_carry_out(life_board *board, band_move *move);

void move_discard(band_move *move); // takes NULL
