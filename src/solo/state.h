// Inside a board of one process. For src/solo alone.
#pragma once

#include "formats/arrange.h"
#include "life/board.h"

#include <halolife/solo.h>

struct halolife_solo {
    life_board *engine;
    life_metadata metadata; // with the generation at which the engine was made
    int asked_threads;      // or 0
    char rule[RULE_NAME_SIZE];
    input_warnings warnings;

    int64_t first_generation; // at which it was made or loaded
    int64_t safe_generation;  // on the plane, the pattern can't leave the board up to this one
    double epoch_generations; // that are expected to fill an epoch's time, or 0 if unknown
};
