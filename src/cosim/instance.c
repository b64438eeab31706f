#include "cosim/instance.h"

#include "base/integer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void instance_offer_ending(instance_shared *shared, int64_t ending)
{
    int64_t known = atomic_load(&shared->ending);
    while (ending < known && !atomic_compare_exchange_weak(&shared->ending, &known, ending))
        continue;
}

// Returns false if the run was stopped first. With two slots or more, the instance furthest behind
// finds room as soon as the recorder has caught up, so this wait can't deadlock.
static bool enqueue(cosim_instance *self, int64_t next_time)
{
    sample_queue *queue = self->queue;
    if (!clock_await(self->shared->clock, self->index, &queue->released,
                     queue->next_row / queue->period - queue->slots + 1, false, LANE_WRITER_WAIT))
        return false;
    memcpy(queue_slot(queue, queue->next_row), queue->bundle->bytes, queue->bundle->size);
    queue->next_row = divide_up(next_time, queue->every) * queue->every;
    return true;
}

static bool is_due(const cosim_instance *self, int64_t time)
{
    return self->queue && self->queue->next_row <=
                              min64(time + self->asset->step - 1, self->shared->system->duration);
}

static fmi_status get_all(cosim_instance *self, int64_t time)
{
    for (const cosim_bundle *output = self->outputs; output; output = output->next)
        bundle_queue(output, CALL_GET, &self->proxy);
    if (is_due(self, time)) bundle_queue(self->queue->bundle, CALL_GET, &self->proxy);
    return proxy_finish(&self->proxy);
}

static void publish(cosim_instance *self, int64_t time, bool last)
{
    const int64_t next_time = time + self->asset->step, duration = self->shared->system->duration;
    if (is_due(self, time) && !enqueue(self, next_time)) return;
    atomic_store_explicit(&self->reached, last || next_time > duration ? duration : time,
                          memory_order_release);
}

bool instance_sample(cosim_instance *self, int64_t time)
{
    if (get_all(self, time) != FMI_OK) return false;
    publish(self, time, false);
    return true;
}

// Ends the instance's steps. `time` is that of its last sample.
static halolife_sync_outcome finish(cosim_instance *self, int64_t time, int64_t ending)
{
    instance_offer_ending(self->shared, self->ending = ending);
    publish(self, time, true);
    return HALOLIFE_SYNC_FINISHED;
}

static void check_input(cosim_instance *self, instance_check *check, int64_t time)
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
             duration_text(system_time(self->shared->system, time)).text, to->name, breach.text);
    self->proxy.log.listener(self->asset->name, line);
}

// The FMU has asked to end the run in its step.
static halolife_sync_outcome end_run(cosim_instance *self, const fmi_step *step, int64_t time)
{
    const int64_t from = time - self->asset->step;
    const double share = fmin(fmax((self->proxy.reached - step->time) / step->size, 0), 1);
    const int64_t end = from + llround(share * (double)self->asset->step);
    if (end < time) return finish(self, from, ending_at(end, false));
    return get_all(self, time) == FMI_OK ? finish(self, time, ending_at(time, false))
                                         : finish(self, from, ending_at(from, true));
}

halolife_sync_outcome instance_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    cosim_instance *self = context;
    const cosim_system *system = self->shared->system;
    const int64_t from = time - self->asset->step;
    if (ending_at(from, false) >= atomic_load(&self->shared->ending))
        return finish(self, from, ENDING_NONE);

    for (instance_check *check = self->checks; check; check = check->next)
        check_input(self, check, from);
    for (const cosim_bundle *input = self->inputs; input; input = input->next)
        bundle_queue(input, CALL_SET, &self->proxy);
    const fmi_call call = {CALL_STEP,
                           .step = {duration_seconds(system_time(system, from)),
                                    duration_seconds(system_span(system, self->asset->step)),
                                    duration_seconds(system_time(system, time))}};
    proxy_queue(&self->proxy, &call);
    self->steps++;
    const fmi_status status = get_all(self, time);
    if (status == FMI_WANTS_TO_END) return end_run(self, &call.step, time);
    if (status != FMI_OK) return finish(self, from, ending_at(from, true));
    publish(self, time, false);
    return HALOLIFE_SYNC_CONTINUE;
}
