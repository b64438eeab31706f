#include "cli/run/progress.h"

#include "base/wall.h"
#include "cli/print.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

// The gaps between a log's lines double, so that it answers soon and stays short over a week.
static const double first_log_gap = 5, longest_log_gap = 600, bar_gap = 0.25;

run_progress run_progress_begin(void)
{
    bool terminal = isatty(STDERR_FILENO);
    double now = wall_now(), gap = terminal ? bar_gap : first_log_gap;
    return (run_progress){.terminal = terminal, .began = now, .next = now + gap, .gap = gap};
}

static void format_duration(double seconds, char *text, size_t size)
{
    if (seconds < 100)
        snprintf(text, size, "%.0f s", ceil(seconds));
    else if (seconds < 100 * 60)
        snprintf(text, size, "%.0f min", seconds / 60);
    else if (seconds < 48 * 3600)
        snprintf(text, size, "%.1f h", seconds / 3600);
    else
        snprintf(text, size, "%.1f days", seconds / 86400);
}

void run_progress_show(run_progress *progress, const life_run *run)
{
    double now = wall_now();
    int64_t reached = run_generation(run), last = run->last_generation;
    if (run->job->rank != 0 || now < progress->next || reached == last) return;

    double done =
        (double)(reached - run->origin.generation) / (double)(last - run->origin.generation);
    double pace = (now - progress->began) / (double)(reached - run->first_generation);
    char left[32], text[128];
    format_duration(pace * (double)(last - reached), left, sizeof left);
    snprintf(text, sizeof text, "%d%%, generation %" PRId64 " of %" PRId64 ", %s left",
             (int)(100 * done), reached, last, left);

    if (progress->terminal) {
        char bar[BAR_WIDTH + 1] = "";
        for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i + 1 <= done * BAR_WIDTH ? '#' : '.';
        // With wrapping off, a narrow terminal cuts the line and doesn't scroll.
        fprintf(stderr, "\r\033[?7l[%s] %s\033[K\033[?7h", bar, text);
        progress->drawn = true;
    } else {
        print_message(run->job, "%s", text);
        progress->gap = fmin(2 * progress->gap, longest_log_gap);
    }
    progress->next = now + progress->gap;
}

void run_progress_end(const run_progress *progress)
{
    if (progress->drawn) fputs("\r\033[K", stderr);
}
