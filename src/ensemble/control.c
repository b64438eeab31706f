#include "ensemble/control.h"

#include "base/integer.h"
#include "base/os/memory.h"
#include "life/limits.h"

#include <omp.h>

int control_threads(const halolife_ensemble_control *control, int64_t pieces, halolife_error *error)
{
    const int asked = control ? control->threads : 0;
    if (asked < 0 || asked > BOARD_MAX_THREADS)
        return error_invalid(error, "the threads must be from 1 to %d, not %d", BOARD_MAX_THREADS,
                             asked);
    return (int)max64(1, min64(pieces, asked ? asked : omp_get_max_threads()));
}

bool control_check_memory(int threads, double bytes, halolife_error *error)
{
    if (bytes < 64 << 20) return true; // asking the system takes longer than small boards do
    const memory_limits limits = memory_survey();
    const memory_need need = memory_need_of(&limits, bytes, threads);
    return memory_fits(&limits, need, need,
                       (memory_purpose){"the boards", "fewer threads or smaller boards"},
                       &(memory_room){0}, error);
}

// Relaxed, as no data depends on it.
bool control_go_on(const halolife_ensemble_control *control, halolife_error *error)
{
    return !control || !control->stop || !__atomic_load_n(control->stop, __ATOMIC_RELAXED) ||
           error_failed(error, "it was stopped");
}
