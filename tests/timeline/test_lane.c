#include "timeline/lane.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ROOM = 300, MOST_SPANS = 20000 };

typedef struct {
    lane_state state;
    double begin, end;
} span;

static lane_piece pieces[MOST_ROOM];
static span spans[MOST_SPANS];

// Lengths lie over up to six powers of ten, and may be 0. Steps slow down or speed up on the way.
static void record_at_random(timeline_lane *lane, int room, int count)
{
    const double decades = 6 * drand48(), trend = 8 * drand48() - 4;
    double now = 1000 * drand48();
    lane_begin(lane, pieces, room, now);
    for (int i = 0; i < count; i++) {
        const double length = 1e-6 * pow(10, decades * pow(drand48(), 50) + trend * i / count);
        spans[i] = (span){lrand48() % LANE_STATES, now, now + (lrand48() % 10 ? length : 0)};
        lane_add(lane, spans[i].state, now = spans[i].end);
    }
    lane_flush(lane);
}

// Each piece must hold just the spans that it covers.
static void check(const timeline_lane *lane, int count)
{
    const span *next = spans;
    for (const lane_piece *piece = pieces; piece < pieces + lane->count; piece++) {
        double seconds[LANE_STATES] = {0};
        int held = 0;
        bool has_long = false;
        for (; next < spans + count && next->end <= piece->end; next++) {
            const double length = next->end - next->begin;
            seconds[next->state] += length;
            held += length > 0;
            has_long |= length > 0 && length >= lane->resolution;
        }
        bool right = held > 0 && next[-1].end == piece->end;
        right &= piece->summed ? !has_long : held == 1;
        for (int state = 0; state < LANE_STATES; state++)
            right &= fabs(piece->seconds[state] - seconds[state]) < 1e-9;
        if (!right) cr_assert_fail("piece %d of %d", (int)(piece - pieces), lane->count);
    }
    cr_assert(next == spans + count);
}

Test(lane, covers_any_run_in_its_room_and_keeps_totals_and_long_spans)
{
    srand48(1);
    for (int trial = 0; trial < 200; trial++) {
        const int room = LANE_LEAST_PIECES + (int)(lrand48() % (MOST_ROOM - LANE_LEAST_PIECES));
        const int count = (int)(10 * pow(MOST_SPANS / 10.0, drand48()));
        timeline_lane lane;
        record_at_random(&lane, room, count);
        cr_assert(lane.count <= room);
        check(&lane, count);
        const double whole = spans[count - 1].end - spans[0].begin;
        cr_assert(lane.resolution <= (count <= room ? 0 : 4.4 * whole / room));
    }
}
