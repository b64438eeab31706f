#include "timeline/lane.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const double resolution_growth = 1.5;

static double end_of_pieces(const timeline_lane *lane)
{
    return lane->count ? lane->pieces[lane->count - 1].end : lane->begin;
}

static void open_piece(timeline_lane *lane)
{
    lane->open = (lane_piece){.end = end_of_pieces(lane), .summed = true};
    lane->due = lane->open.end + lane->resolution;
}

void lane_begin(timeline_lane *lane, lane_piece *pieces, int room, double now)
{
    *lane = (timeline_lane){.begin = now, .room = room, .pieces = pieces};
    open_piece(lane);
}

void lane_name(timeline_lane *lane, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(lane->name, sizeof lane->name, format, arguments);
    va_end(arguments);
}

// Joins neighbours that are both shorter than the resolution. Of any two neighbours, one is then at
// least that long, which leaves at most two pieces for each resolution of time, and one more.
static void join_short_pieces(timeline_lane *lane)
{
    lane_piece *last = lane->pieces;
    double last_begin = lane->begin;
    for (const lane_piece *next = last + 1; next < lane->pieces + lane->count; next++) {
        if (last->end - last_begin < lane->resolution && next->end - last->end < lane->resolution) {
            for (int state = 0; state < LANE_STATES; state++)
                last->seconds[state] += next->seconds[state];
            last->end = next->end;
            last->summed = true;
        } else {
            last_begin = last->end;
            *++last = *next;
        }
    }
    lane->count = (int)(last + 1 - lane->pieces);
}

// A quarter of the lane is freed at once, so that the work for each piece is constant on average.
static void make_room(timeline_lane *lane)
{
    const double mean_length = (end_of_pieces(lane) - lane->begin) / lane->count;
    while (lane->count > lane->room / 4 * 3) {
        lane->resolution = fmax(resolution_growth * lane->resolution, mean_length / 4);
        join_short_pieces(lane);
    }
}

static void append(timeline_lane *lane, const lane_piece *piece)
{
    if (piece->end <= end_of_pieces(lane)) return;
    if (lane->count == lane->room) make_room(lane);
    lane->pieces[lane->count++] = *piece;
}

void lane_flush(timeline_lane *lane)
{
    append(lane, &lane->open);
    open_piece(lane);
}

void lane_add_when_due(timeline_lane *lane, lane_state state, double end)
{
    const double seconds = end - lane->open.end;
    if (seconds >= lane->resolution) {
        append(lane, &lane->open);
        lane->open = (lane_piece){0};
    }
    lane->open.seconds[state] += seconds;
    lane->open.end = end;
    lane_flush(lane);
}

void lanes_add_until_now(lane_set set, lane_state state)
{
    if (set.count == 0) return;
    const double now = wall_now();
    for (int i = 0; i < set.count; i++) lane_add(&set.lanes[i], state, now);
}
