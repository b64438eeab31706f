#include "cosim/unit.h"

#include "base/integer.h"

#include <math.h>
#include <stdio.h>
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
    return unit->queue && unit->queue->next_row <=
                              min64(time + unit->asset->step - 1, unit->common->system->duration);
}

static fmi_status get_all(cosim_unit *unit, int64_t time)
{
    for (const cosim_bundle *output = unit->outputs; output; output = output->next)
        bundle_queue(output, CALL_GET, &unit->proxy);
    if (is_due(unit, time)) bundle_queue(unit->queue->bundle, CALL_GET, &unit->proxy);
    return proxy_finish(&unit->proxy);
}

static void publish(cosim_unit *unit, int64_t time, bool last)
{
    const int64_t next_time = time + unit->asset->step, duration = unit->common->system->duration;
    if (is_due(unit, time) && !enqueue(unit, next_time)) return;
    atomic_store_explicit(&unit->reached, last || next_time > duration ? duration : time,
                          memory_order_release);
}

bool unit_sample(cosim_unit *unit, int64_t time)
{
    if (get_all(unit, time) != FMI_OK) return false;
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

static void check_input(cosim_unit *unit, unit_check *check, int64_t time)
{
    const cosim_connection *connection = check->connection;
    const cosim_variable *to = &connection->to;
    if (connection->converts)
        values_convert(&connection->conversion, to->variable->type, check->values, to->shape.count);
    value_words breach;
    if (check->warned || values_within(to->variable, check->values, to->shape.count, &breach))
        return;
    check->warned = true;
    char line[sizeof breach.text + 300];
    snprintf(line, sizeof line, "warning: at %s, its input %.200s is %s",
             duration_text(system_time(unit->common->system, time)).text, to->name, breach.text);
    unit->proxy.log.listener(unit->asset->name, line);
}

// The FMU has asked to end the run in its step.
static halolife_sync_outcome end_run(cosim_unit *unit, const fmi_step *step, int64_t time)
{
    const int64_t from = time - unit->asset->step;
    const double share = fmin(fmax((unit->proxy.reached - step->time) / step->size, 0), 1);
    const int64_t end = from + llround(share * (double)unit->asset->step);
    if (end < time) return finish(unit, from, ending_at(end, false));
    return get_all(unit, time) == FMI_OK ? finish(unit, time, ending_at(time, false))
                                         : finish(unit, from, ending_at(from, true));
}

halolife_sync_outcome unit_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    cosim_unit *unit = context;
    const cosim_system *system = unit->common->system;
    const int64_t from = time - unit->asset->step;
    if (ending_at(from, false) >= atomic_load(&unit->common->ending))
        return finish(unit, from, ENDING_NONE);

    for (unit_check *check = unit->checks; check; check = check->next)
        check_input(unit, check, from);
    for (const cosim_bundle *input = unit->inputs; input; input = input->next)
        bundle_queue(input, CALL_SET, &unit->proxy);
    const fmi_call call = {CALL_STEP,
                           .step = {duration_seconds(system_time(system, from)),
                                    duration_seconds(system_span(system, unit->asset->step)),
                                    duration_seconds(system_time(system, time))}};
    proxy_queue(&unit->proxy, &call);
    unit->steps++;
    const fmi_status status = get_all(unit, time);
    if (status == FMI_WANTS_TO_END) return end_run(unit, &call.step, time);
    if (status != FMI_OK) return finish(unit, from, ending_at(from, true));
    publish(unit, time, false);
    return HALOLIFE_SYNC_CONTINUE;
}
