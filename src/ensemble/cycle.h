// Finding a soup's exact lifetime and period, with two copies of its board: the saved and the base.
//
// The search holds no cells. It tells its runner at which age, in generations from the soup, it
// wants to see the board, and what to do with the copies. See docs/internals/ensembles.md.
#pragma once

#include "ensemble/sums.h"

enum { CYCLE_MAX_MARKS = 256 };

// What all searches of a runner have in common.
typedef struct {
    int64_t generations;
    int64_t stride;     // at whose multiples the runner watches for the saved board
    int64_t mark_every; // generations between the hashes that are kept
} cycle_limits;

cycle_limits cycle_make_limits(int64_t generations, int64_t stride);

typedef enum {
    CYCLE_SEEK,     // for a repeat, on the way to the last generation
    CYCLE_PROBE,    // a little beyond that, for a hash that was kept
    CYCLE_SHORT,    // the period is 1 or 2
    CYCLE_PERIOD,   // trying each divisor of a multiple
    CYCLE_APPROACH, // to the age that the bisection tries next
    CYCLE_TEST,     // whether that age comes again
    CYCLE_COUNT,    // the population, or all those of the period
    CYCLE_DONE,
} cycle_phase;

enum { WANTS_MATCH = 1, WANTS_POPULATION = 2, WANTS_HASH = 4 };

typedef struct {
    cycle_phase phase;
    int64_t due;    // the age of the next visit, which may be the present one
    unsigned wants; // what that must tell
    soup_outcome outcome;

    const cycle_limits *limits;
    population_tally tally;
    int64_t sampled;           // the runner has sampled the population up to this age
    int64_t saved_at, base_at; // the base is at 0, and not yet made, if base_span is 0
    int64_t base_span;         // generations for which the base was watched in vain
    int64_t renewal;           // of the saved board
    int64_t multiple, period;  // the first is 0 if nothing is known of the period
    int64_t low, high;         // the lifetime is above the first, and at most the second
    int64_t lap_end;
    int mark_count;
    uint32_t marks[CYCLE_MAX_MARKS];
} cycle_search;

// For a board that holds the soup.
void cycle_begin(cycle_search *search, const cycle_limits *limits, population_tally tally);

// While it seeks, the runner does two things unasked, before a visit at the same age. It adds the
// population to the tally. And it calls this if the board equals the saved one at a multiple of the
// stride after 0.
void cycle_note_match(cycle_search *search, int64_t age);

// A runner may also call this, if it can tell at every age whether the board is that of two
// generations before. It does so the first time, unless the search has got past probing.
void cycle_note_repeat(cycle_search *search, int64_t age);

typedef struct {
    bool matches; // the saved board
    uint32_t population, hash;
} cycle_view;

// What the runner must do after a visit, in this order.
enum {
    DO_KEEP = 1,    // the base becomes the saved board, which is not read again until DO_SAVE
    DO_RELOAD = 2,  // the board becomes the soup, at age 0
    DO_RESTORE = 4, // the board becomes the base, at the age base_at
    DO_SAVE = 8,    // the saved board becomes the board
};

unsigned cycle_visit(cycle_search *search, cycle_view view);
