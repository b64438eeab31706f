#include "cli/progress.h"

#include "base/os/wall.h"
#include "cli/print.h"

#include <math.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

// In seconds. The gaps in a log double, so its first line comes soon and a week's log stays short.
static const double first_log_gap = 5, longest_log_gap = 600, bar_gap = 0.25;

cli_progress progress_begin(const cli_job *job)
{
    bool terminal = isatty(STDERR_FILENO);
    double now = wall_now(), gap = terminal ? bar_gap : first_log_gap;
    return (cli_progress){job->rank == 0, terminal, .began = now, .next = now + gap, .gap = gap};
}

bool progress_is_due(const cli_progress *progress)
{
    return progress->shown && wall_now() >= progress->next;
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

void progress_show(cli_progress *progress, double done, double earlier, const char *place)
{
    const double now = wall_now();
    char left[32] = "", text[320];
    if (done > earlier)
        format_duration((now - progress->began) * (1 - done) / (done - earlier), left, sizeof left);
    snprintf(text, sizeof text, *left ? "%d%%, %s, %s left" : "%d%%, %s%s", (int)(100 * done),
             place, left);

    if (progress->terminal) {
        char bar[BAR_WIDTH + 1] = "";
        for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i + 1 <= done * BAR_WIDTH ? '#' : '.';
        // With wrapping off, a narrow terminal cuts the line and doesn't scroll.
        fprintf(stderr, "\r\033[?7l[%s] %s\033[K\033[?7h", bar, text);
        progress->drawn = true;
    } else {
        print_own_message("%s", text);
        progress->gap = fmin(2 * progress->gap, longest_log_gap);
    }
    progress->next = now + progress->gap;
}

void progress_end(const cli_progress *progress)
{
    if (progress->drawn) fputs("\r\033[K", stderr);
}
