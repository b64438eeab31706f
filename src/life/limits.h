// The limits of a board, as the manual states them.
#pragma once

#include <stdint.h>

#define BOARD_MAX_SIDE INT64_C(2147483647)
#define BOARD_MAX_GENERATION INT64_C(1000000000000000000)
enum { BOARD_MAX_THREADS = 1024, BOARD_MAX_HALO_DEPTH = 1024 };
