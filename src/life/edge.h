// The rows next to a side of a strip, as they travel to its neighbour, where they are a halo.
//
// An edge says what kind it is, and also which kind its sender would like to get in the next step.
// A strip sends its back end's own kind only to a neighbour that has asked for it, and otherwise
// plain rows. So any two back ends can be neighbours, and like ones convert nothing.
#pragma once

#include "base/integer.h"

#include <stdbool.h>

enum {
    EDGE_PLAIN,  // a plain row for each generation of the step, each in whole words
    EDGE_DEAD,   // no words, as no cell is alive
    EDGE_SPARSE, // see life/backends/tiled/sparse_halo.h
    EDGE_STRIDED // plus the kernel's lanes; see life/backends/dense/edges.h
};

// It goes to another rank just as it lies in memory.
typedef struct {
    int32_t kind, wanted;
    int64_t count; // of its words
    uint64_t words[];
} strip_edge;

typedef struct {
    strip_edge *edge; // NULL at a dead border
    int64_t room;     // for words
    int wanted;       // by the neighbour
} edge_box;

enum { EDGE_BOXES = 6 }; // of a strip: at each side, two for its edges and one for its halo

static inline int64_t edge_plain_words(int64_t cols)
{
    return divide_up(cols, 64);
}

static inline int64_t edge_plain_bytes(int64_t cols)
{
    return 8 * edge_plain_words(cols);
}

// Turns a plain row's cells over, and clears its padding. The two may be the same row.
static inline void plain_flip(uint8_t *flipped, const uint8_t *row, int64_t cols)
{
    const int64_t bytes = divide_up(cols, 8);
    for (int64_t i = 0; i < bytes; i++) flipped[i] = (uint8_t)~row[i];
    flipped[bytes - 1] &= 0xff << (-cols & 7);
}

// A message counts its words in an int, which allows 16 GB. On a board that wide, no kind of edge
// has over a word for 32 cells.
static inline int64_t edge_most_depth(int64_t cols)
{
    return (INT32_MAX - 2) / divide_up(cols, 32) - 1;
}

// Lets a box take that many words, and keeps those that it has. False if memory runs out.
bool edge_make_room(edge_box *box, int64_t words);
