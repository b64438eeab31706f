// A lane of a timeline: what one thread did when, in a fixed amount of memory.
//
// A span is a stretch of time in one state. A lane keeps each span as a piece of its own until it
// is full. From then on, spans that are shorter than its resolution are summed: one piece holds the
// total time of each state in several spans. The resolution grows whenever the lane is full again.
// So a lane covers the whole run, loses no state's time, and has all long spans where they were.
#pragma once

#include "base/os/cache.h"
#include "base/os/wall.h"

#include <stdalign.h>
#include <stdbool.h>

typedef enum {
    LANE_COMPUTING,
    LANE_HALO_WAIT,
    LANE_INPUT_WAIT,
    LANE_CLOCK_WAIT,
    LANE_WRITER_WAIT, // for room in the queue of rows to write
    LANE_EPOCH_WAIT,  // for the other workers, at the end of an epoch
    LANE_MOVING,
    LANE_WRITING,
    LANE_OTHER,
    LANE_IDLE, // isn't shown
    LANE_STATES,
} lane_state;

// It begins where the piece before it ends.
typedef struct {
    double end;
    bool summed;
    double seconds[LANE_STATES];
} lane_piece;

enum { LANE_LEAST_PIECES = 32 };

// One thread at a time may use it.
typedef struct {
    alignas(CACHE_LINES) double due; // the time at which `open` is as long as the resolution
    lane_piece open;                 // sums the spans since the last of `pieces`
    double begin, resolution;
    int count, room;
    lane_piece *pieces;
    char name[256];
} timeline_lane;

// The lanes of one rank. A zeroed set has none, and records nothing.
typedef struct {
    timeline_lane *lanes;
    int count;
} lane_set;

// `room` is at least LANE_LEAST_PIECES. Times are those of wall_now.
void lane_begin(timeline_lane *lane, lane_piece *pieces, int room, double now);

void lane_name(timeline_lane *lane, const char *format, ...) __attribute__((format(printf, 2, 3)));

// After this, `pieces` holds all that was recorded.
void lane_flush(timeline_lane *lane);

void lane_add_when_due(timeline_lane *lane, lane_state state, double end); // for lane_add

// Records that the thread was in this state from the end of its last span until `end`. These three
// do nothing without a lane.
static inline void lane_add(timeline_lane *lane, lane_state state, double end)
{
    if (!lane) return;
    if (end >= lane->due) {
        lane_add_when_due(lane, state, end);
    } else {
        lane->open.seconds[state] += end - lane->open.end;
        lane->open.end = end;
    }
}

static inline void lane_add_until_now(timeline_lane *lane, lane_state state)
{
    if (lane) lane_add(lane, state, wall_now());
}

// For all lanes of the set, while their threads rest.
void lanes_add_until_now(lane_set set, lane_state state);

// NULL if the set has no such lane.
static inline timeline_lane *lanes_at(lane_set set, int index)
{
    return index < set.count ? &set.lanes[index] : NULL;
}
