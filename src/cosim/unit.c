#include "cosim/unit.h"

#include "base/integer.h"

#include <math.h>
#include <string.h>

void unit_offer_ending(unit_common *common, int64_t ending)
{
    int64_t known = atomic_load(&common->ending);
    while (ending < known && !atomic_compare_exchange_weak(&common->ending, &known, ending))
        continue;
}

// False if the run was stopped first. With two slots or more, the hindmost unit finds room as soon
// as the recorder has caught up, so this wait can't deadlock.
static bool enqueue(cosim_unit *unit, int64_t next_time)
{
    sample_queue *queue = unit->queue;
    if (!clock_await(unit->common->clock, unit->index, &queue->released,
                     queue->next_row / queue->period - queue->slots + 1, false))
        return false;
    memcpy(queue_slot(queue, queue->next_row), queue->bundle->bytes, queue->bundle->size);
    queue->next_row = divide_up(next_time, queue->every) * queue->every;
    return true;
}

static bool is_due(const cosim_unit *unit, int64_t time)
{
    return unit->queue &&
           unit->queue->next_row <= min64(time + unit->asset->step - 1, unit->common->duration);
}

static bool get_all(cosim_unit *unit, int64_t time)
{
    for (const cosim_bundle *output = unit->outputs; output; output = output->next)
        if (!bundle_get(output, &unit->instance)) return false;
    return !is_due(unit, time) || bundle_get(unit->queue->bundle, &unit->instance);
}

static void publish(cosim_unit *unit, int64_t time, bool last)
{
    const int64_t next_time = time + unit->asset->step, duration = unit->common->duration;
    if (is_due(unit, time) && !enqueue(unit, next_time)) return;
    atomic_store_explicit(&unit->reached, last || next_time > duration ? duration : time,
                          memory_order_release);
}

bool unit_sample(cosim_unit *unit, int64_t time)
{
    if (!get_all(unit, time)) return false;
    publish(unit, time, false);
    return true;
}

// `time` is that of its last sample.
static halolife_sync_outcome finish(cosim_unit *unit, int64_t time, int64_t ending)
{
    unit_offer_ending(unit->common, unit->ending = ending);
    publish(unit, time, true);
    return HALOLIFE_SYNC_FINISHED;
}

halolife_sync_outcome unit_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    cosim_unit *unit = context;
    const int64_t step = unit->asset->step, from = time - step;
    if (ending_at(from, false) >= atomic_load(&unit->common->ending))
        return finish(unit, from, ENDING_NONE);

    bool ok = true;
    for (const cosim_bundle *input = unit->inputs; ok && input; input = input->next)
        ok = bundle_set(input, &unit->instance);
    double seconds = 0;
    const fmi_step_outcome outcome =
        ok ? instance_step(&unit->instance, (double)from / 1e6, (double)step / 1e6, &seconds)
           : FMI_STEP_FAILED;
    unit->steps += ok;
    if (outcome == FMI_STEPPED && unit_sample(unit, time)) return HALOLIFE_SYNC_CONTINUE;
    if (outcome == FMI_WANTS_TO_END) {
        const int64_t end =
            from + llround(fmin(fmax(seconds * 1e6 - (double)from, 0), (double)step));
        if (end < time) return finish(unit, from, ending_at(end, false));
        if (get_all(unit, time)) return finish(unit, time, ending_at(time, false));
    }
    return finish(unit, from, ending_at(from, true));
}
