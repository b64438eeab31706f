// A team of threads that takes chunks as it has room, and computes their records. It calls no MPI.
#pragma once

#include "ensemble/chunks.h"
#include "ensemble/method.h"

typedef struct {
    const chunk_layout *layout;
    const life_kernel *kernel;   // or else NULL
    const device_choice *device; // likewise
    int threads;                 // of this team
    int64_t workers;             // in the whole job
} ensemble_team;

typedef enum { TAKE_GOT, TAKE_LATER, TAKE_NO_MORE } take_outcome;

// Where work comes from and goes. Any thread calls the first two, and several may at once.
typedef struct {
    void *context;
    take_outcome (*take)(void *context, int thread, int64_t *chunk);
    // It may change the record's checksum.
    bool (*put)(void *context, const soup_chunk *chunk, uint8_t *record, halolife_error *error);
    // The calling thread of workers_run calls this about once a millisecond. False stops the team.
    bool (*poll)(void *context);
} team_hooks;

board_method workers_method(const ensemble_team *team, int64_t size, bool life_like);

// The most memory that the team takes. False if a board can't be run at all.
bool workers_bytes(const ensemble_team *team, double *bytes, halolife_error *error);

// False if a thread failed. Chunks that weren't finished by then, or by a stop, are dropped.
bool workers_run(const ensemble_team *team, team_hooks hooks, halolife_error *error);
