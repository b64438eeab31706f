// A Life board of this process alone, with the soups and the files of `halolife run`.
//
// These functions make no MPI call, so MPI needn't have started, and other threads may be using it.
// Use a board from one thread at a time, outside any OpenMP parallel region. Different boards are
// independent. After a fork, GCC's OpenMP hangs in a thread that had used a board with several
// threads, so go on in a new thread.
//
// A function that fails returns false or NULL and fills in `error`. Once the live cells have run
// out of memory, every call that depends on them fails.
#ifndef HALOLIFE_SOLO_H
#define HALOLIFE_SOLO_H

#include <halolife/error.h>
#include <halolife/version.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halolife_solo halolife_solo;

// The options of `halolife run` that have these names. Zero leaves an option out.
typedef struct {
    int64_t rows, cols;
    const char *rule;     // by default the file's, or else B3/S23
    const char *boundary; // "dead" or "torus"; by default the file's, or else dead
    int threads;          // by default OMP_NUM_THREADS, or else those of the CPUs that help
} halolife_solo_config;

// An empty board, and the soup of `halolife run`. Both need a size.
halolife_solo *halolife_solo_create(const halolife_solo_config *config, halolife_error *error);
halolife_solo *halolife_solo_soup(const halolife_solo_config *config, uint64_t seed, double density,
                                  halolife_error *error);

// Reads a pattern or a snapshot as --input does. If neither the file nor `config` gives a size, the
// board stands for the infinite plane, and halolife_solo_advance gives it the room that it needs.
halolife_solo *halolife_solo_load(const char *path, const halolife_solo_config *config,
                                  halolife_error *error);

// The reader's warnings about that file, from index 0 on, and then NULL.
const char *halolife_solo_warning(const halolife_solo *board, int index);

void halolife_solo_destroy(halolife_solo *board); // takes NULL

typedef struct {
    int64_t rows, cols;
    int64_t x, y; // of the top-left cell, in the coordinates of RLE files
    int64_t generation;
    const char *rule; // its one name, for as long as the board lives
    bool torus;
    bool infinite; // an advance may change the size, x and y, and the threads
    int threads;
} halolife_solo_facts;

halolife_solo_facts halolife_solo_describe(const halolife_solo *board);

// `stop` may be NULL. Once another thread or a signal handler has made it non-zero, the call soon
// returns true, with the board at some generation on the way.
bool halolife_solo_advance(halolife_solo *board, int64_t generations, const volatile int *stop,
                           halolife_error *error);

// `count` rows or columns, `step` apart. The step is at least 1.
typedef struct {
    int64_t first, count, step;
} halolife_solo_range;

// The cells where these rows and columns cross, row by row, each in a byte that is 0 or 1.
bool halolife_solo_get_cells(const halolife_solo *board, const halolife_solo_range *rows,
                             const halolife_solo_range *cols, uint8_t *cells,
                             halolife_error *error);
bool halolife_solo_set_cells(halolife_solo *board, const halolife_solo_range *rows,
                             const halolife_solo_range *cols, const uint8_t *cells,
                             halolife_error *error);

// The smallest box around the cells that differ from the background, which without B0 are the live
// ones. Its counts are 0 if there are none.
bool halolife_solo_bounding_box(const halolife_solo *board, halolife_solo_range *rows,
                                halolife_solo_range *cols, halolife_error *error);

bool halolife_solo_population(const halolife_solo *board, int64_t *population,
                              halolife_error *error);

// Refuses a vast board for the infinite plane, for which the program gives no digest either.
bool halolife_solo_digest(const halolife_solo *board, uint64_t *digest, halolife_error *error);

// Writes the format that the path's ending names, as --output does: .pbm, .rle, .rle.gz, .cells or
// .png. Replaces an old file only once the whole of the new one is safely stored.
bool halolife_solo_save(const halolife_solo *board, const char *path, halolife_error *error);

#ifdef __cplusplus
}
#endif

#endif
