// A board that one thread advances alone, on the ordinary back ends and without MPI. Different
// threads may each have their own. Rows are plain rows of true cells, as in board.h.
#pragma once

#include "life/plan/plan.h"

typedef struct serial_board serial_board;

typedef struct {
    int64_t rows, cols;
    life_rule rule;
    bool torus;
    const char *kernel;          // as in board_request
    const device_choice *device; // NULL, or what computes in place of the kernel
} serial_request;

// The memory that such a board takes at most. False if there can be none.
bool serial_bytes(const serial_request *request, double *bytes, halolife_error *error);

// It has no cells until serial_load. NULL if it fails.
serial_board *serial_create(const serial_request *request, halolife_error *error);
void serial_destroy(serial_board *board); // takes NULL

// Replaces all rows. A board that `resembles` the one before begins on the same back end.
bool serial_load(serial_board *board, const uint8_t *rows, bool resembles, halolife_error *error);
void serial_get_rows(const serial_board *board, row_range rows, uint8_t *plain);
int64_t serial_population(const serial_board *board);

// The most generations in a step.
int64_t serial_depth(const serial_board *board);

// populations[g - 1] >= 0 asks for the population after g generations, which replaces it.
void serial_step(serial_board *board, int64_t generations, int64_t *populations);

// As board_check_band.
bool serial_check(const serial_board *board, halolife_error *error);
