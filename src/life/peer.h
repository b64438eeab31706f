// What all ranks know of each, for as long as the board lives.
#pragma once

#include <stdint.h>

typedef struct {
    double rows_per_second; // of one of its workers, as guessed from its kernel
    int64_t most_rows;      // that its memory allows
    int64_t edge_form;      // as in backend_traits
    int64_t on_device;
} band_peer;
