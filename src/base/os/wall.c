#include "base/os/wall.h"

static _Thread_local double slept;

void wall_nap(double seconds)
{
    const double since = wall_now();
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
    wall_count_sleep(since);
}

void wall_count_sleep(double since)
{
    slept += wall_now() - since;
}

thread_times wall_thread_times(void)
{
    if (HALOLIFE_SIMULATED) return (thread_times){0};
    struct timespec cpu;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return (thread_times){wall_now(), (double)cpu.tv_sec + 1e-9 * (double)cpu.tv_nsec, slept};
}

void wall_add_thread_times(thread_times *sum, thread_times since)
{
    const thread_times now = wall_thread_times();
    sum->wall += now.wall - since.wall;
    sum->cpu += now.cpu - since.cpu;
    sum->asleep += now.asleep - since.asleep;
}
