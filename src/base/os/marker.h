// likwid's marker regions. They compile away without likwid, and do nothing unless it runs us.
#pragma once

typedef enum {
    MARKER_INTERIOR,
    MARKER_EDGES,
    MARKER_HALO_WAIT,
    MARKER_CLOCK_WAIT,
    MARKER_IO,
    MARKER_COUNT,
} marker_region;

// With HALOLIFE_MARKERS=evolve, the one region "evolve" takes the place of those above. It spans
// all of the advance on every thread, so a socket's energy is counted with no gap and no overhead.

#ifdef LIKWID_PERFMON
void marker_init(void);            // once, before the first parallel region
void marker_register_thread(void); // on each thread, before its first region
void marker_start(marker_region region);
void marker_stop(marker_region region);
void marker_start_evolve(int threads); // outside a parallel region, for a team of that size
void marker_stop_evolve(int threads);
void marker_close(void);
#else
#define marker_init() ((void)0)
#define marker_register_thread() ((void)0)
#define marker_start(region) ((void)0)
#define marker_stop(region) ((void)0)
#define marker_start_evolve(threads) ((void)0)
#define marker_stop_evolve(threads) ((void)0)
#define marker_close() ((void)0)
#endif
