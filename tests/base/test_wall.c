#include "base/os/wall.h"
#include "sync/event.h"

#include <criterion/criterion.h>

// Or a worker that sleeps while it waits would seem to have lost its CPU.
Test(wall, naps_and_sleeps_on_events_count_as_asleep, .timeout = 60)
{
    const double length = 0.02;
    sync_event event = {0};
    thread_times sum = {0};
    const thread_times began = wall_thread_times();
    wall_nap(length);
    event_sleep(&event, 1, event_prepare_wait(&event, 1), wall_now() + length);
    wall_add_thread_times(&sum, began);
    cr_expect(sum.asleep > 1.5 * length && sum.asleep <= sum.wall);
    cr_expect(sum.cpu < length);
}
