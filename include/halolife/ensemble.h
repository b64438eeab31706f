// Many boards in one process: random soups with their lifetimes, or given boards to advance.
//
// These functions need no MPI, and several threads may call them at once. One that fails returns
// false or NULL and fills in `error`.
#ifndef HALOLIFE_ENSEMBLE_H
#define HALOLIFE_ENSEMBLE_H

#include <halolife/error.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// How a call runs. NULL or zero gives the defaults.
typedef struct {
    int threads; // at most; by default as many as OpenMP gives
    // Once another thread or a signal handler makes this other than 0, the call soon fails.
    const volatile int *stop;
} halolife_ensemble_control;

typedef struct halolife_ensemble halolife_ensemble;

// The lists are written as for `halolife ensemble`, such as "20,64" and "1-10000", but there is no
// @FILE. NULL gives a list its default; the sizes have none.
typedef struct {
    const char *rules, *sizes, *densities, *seeds;
    bool torus;
    int64_t generations;
} halolife_ensemble_config;

// Only reads the lists.
halolife_ensemble *halolife_ensemble_create(const halolife_ensemble_config *config,
                                            halolife_error *error);
void halolife_ensemble_destroy(halolife_ensemble *ensemble); // takes NULL

// A row of the command's output, with -1 for an empty cell.
typedef struct {
    int64_t rule; // its place in the list
    int64_t rows, cols;
    double density;
    uint64_t seed;
    int64_t lifetime, period, population;
} halolife_soup;

int64_t halolife_ensemble_soups(const halolife_ensemble *ensemble);

// Fills in that many soups, in the order of the command's output.
bool halolife_ensemble_run(const halolife_ensemble *ensemble, halolife_soup *soups,
                           const halolife_ensemble_control *control, halolife_error *error);

enum { HALOLIFE_RULE_NAME_SIZE = 96 };

// False if the list has no such place.
bool halolife_ensemble_rule(const halolife_ensemble *ensemble, int64_t place,
                            char name[HALOLIFE_RULE_NAME_SIZE]);

// Boards of one size, each after the other and row by row, with a byte of 0 or 1 for each cell.
typedef struct {
    int64_t boards, rows, cols;
    const char *rule; // as in life.h
    bool torus;
    int64_t generations;
} halolife_evolve_config;

// Advances each board. `from` and `to` may be the same.
bool halolife_evolve(const halolife_evolve_config *config, const uint8_t *from, uint8_t *to,
                     const halolife_ensemble_control *control, halolife_error *error);

#ifdef __cplusplus
}
#endif

#endif
