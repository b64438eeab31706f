// What is kept of soups: each one's outcome, and sums over those of a point. The sums are exact, so
// they don't depend on who computed which soup.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t lifetime, period; // both 0 if it didn't settle
    uint32_t population;
} soup_outcome;

__extension__ typedef unsigned __int128 wide_sum;

typedef struct {
    wide_sum values, squares;
} power_sums;

// The first two are over the soups that settled.
typedef struct {
    power_sums lifetime, period, population;
    uint64_t soups, settled;
} point_sums;

void sums_add_outcome(point_sums *sums, soup_outcome outcome);
void sums_add(point_sums *sums, const point_sums *more);

// NAN where there are too few values.
double sums_mean(power_sums sums, uint64_t count);
double sums_standard_error(power_sums sums, uint64_t count);

// The populations of a chunk's soups of one point at one generation. Chunks are so small that these
// can't overflow.
typedef struct {
    uint64_t values, squares;
} sample_sums;

// A point's samples, every so many generations from 0 on. Until tally_finish, each holds its
// difference from the one two before, so a soup of period 1 or 2 is added to all later ones at
// once.
typedef struct {
    sample_sums *samples; // NULL if none are taken
    int64_t count, every;
} population_tally;

// These pass over generations that have no sample. The second is for that generation and for all
// that are a multiple of the period later.
void tally_add(population_tally tally, int64_t generation, uint64_t population);
void tally_add_periodic(population_tally tally, int64_t generation, int64_t period,
                        uint64_t population);
void tally_finish(population_tally tally);
