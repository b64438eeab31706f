#include "cli/sync/options.h"

#include "base/integer.h"
#include "base/mpi/agree.h"
#include "cli/timeline/timeline.h"
#include "sync/config.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Reads the value of --step or of --work.
static bool read_list(void *settings, const char *name, const char *text, halolife_error *error)
{
    sync_options *options = settings;
    const bool of_steps = strcmp(name, "--step") == 0;
    for (int i = 0; i < SYNC_MAX_LIST; i++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        char item[128]; // a longer item is cut, and then refused for its missing unit
        snprintf(item, sizeof item, "%.*s", (int)length, text);
        if (of_steps ? !duration_parse(name, item, 1, &options->steps[i], error)
                     : !work_parse(name, item, &options->works[i], error))
            return false;
        *(of_steps ? &options->step_count : &options->work_count) = i + 1;
        if (!text[length]) return true;
        text += length + 1;
    }
    return error_invalid(error, "%s takes at most %d values", name, SYNC_MAX_LIST);
}

#define OPTION_SETTINGS sync_options

static const cli_option table[] = {
    {"--assets", "N", "In the whole job, one thread each (default: 4)",
     OPTION_WHOLE(assets, 1, INT32_MAX)},
    {"--step", "T[,T...]", "The assets' steps, cycled over them (default: 10ms)",
     .read = read_list},
    {"--core-step", "T", "The core clock's step (default: the smallest asset step)",
     OPTION_MICROSECONDS(config.core_step, 1)},
    {"--max-delay", "T", "How far apart any two assets may get (default: 100ms)",
     OPTION_MICROSECONDS(config.max_delay, 0)},
    {"--duration", "T", "Simulated time to run for (default: 10s)",
     OPTION_MICROSECONDS(duration, 1)},
    {"--work", "W[,W...]",
     "Cost of a step, cycled over the assets: none, busy:T, sleep:T, or random with that mean, "
     "busy:exp:T, sleep:exp:T (default: none)",
     .read = read_list},
    {"--seed", "S", "For random work (default: 1)", OPTION_SEED(seed)},
    {"--ring", "T", "Each asset sends a double to the next, over a port with this delay",
     OPTION_MICROSECONDS(ring, 0)},
    {"--advance", "look-ahead|classic",
     "The classic rules can overshoot the max delay (default: look-ahead)", OPTION_CHOICE(advance)},
    {"--realtime", "F", "Run at most F times as fast as the wall clock",
     OPTION_REAL(config.realtime, 1e-9, 1e9)},
    {"--stall-timeout", "T", "Fail if an asset holds the clock this long (default: 60s)",
     OPTION_SECONDS(config.stall_timeout)},
    {"--trace", "DIR", "Write each asset's clock to DIR/asset-<i>-measure.csv",
     OPTION_PATH(config.trace)},
    {"--timeline", "FILE.json", TIMELINE_HELP, OPTION_PATH(timeline)},
    {"--json", NULL, "Print one JSON object instead of the summary", OPTION_FLAG(json)},
    {0},
};

const args_syntax sync_syntax = {
    .name = "halolife sync",
    .doc = "Run assets that only take time under the core clock, and measure their lag.\v"
           "Examples:\n"
           "  halolife sync --assets 8 --max-delay 40ms --work busy:exp:100us\n"
           "  mpirun -np 2 halolife sync --step 1ms,7ms --duration 1s --trace clocks\n\n"
           "A time T has a unit, as in 250us, 10ms, 1.5s or 2min.",
    .options = table,
    .advice = "see 'halolife sync --help'",
};

static bool parse(const cli_job *job, int argc, char **argv, sync_options *options,
                  halolife_error *error)
{
    *options =
        (sync_options){.config = {.max_delay = 100000, .stall_timeout = CONFIG_STALL_TIMEOUT},
                       .advance = "look-ahead",
                       .assets = 4,
                       .duration = 10000000,
                       .steps = {10000},
                       .step_count = 1,
                       .work_count = 1,
                       .ring = -1,
                       .seed = 1};
    if (!args_parse(&sync_syntax, argc, argv, options, NULL, error)) return false;
    options->config.classic = strcmp(options->advance, "classic") == 0;
    if (divide_up(options->assets, job->ranks) > HALOLIFE_SYNC_MAX_ASSETS)
        return error_invalid(error,
                             "--assets %" PRId64 " is beyond the limit of %d per rank; it needs "
                             "%" PRId64 " ranks",
                             options->assets, HALOLIFE_SYNC_MAX_ASSETS,
                             divide_up(options->assets, HALOLIFE_SYNC_MAX_ASSETS));
    options->step_count = (int)min64(options->step_count, options->assets);
    options->work_count = (int)min64(options->work_count, options->assets);
    int64_t smallest = options->steps[0];
    for (int i = 1; i < options->step_count; i++) smallest = min64(smallest, options->steps[i]);
    if (!options->config.core_step) options->config.core_step = smallest;
    return true;
}

static bool agree(MPI_Comm comm, const sync_options *options, halolife_error *error)
{
    const halolife_sync_config *config = &options->config;
    setting_value steps = {0}, works = {0};
    for (int i = 0; i < options->step_count; i++)
        agree_append(&steps, agree_text(duration_us(options->steps[i]).text));
    for (int i = 0; i < options->work_count; i++)
        agree_append(&works, agree_text(work_name(&options->works[i]).text));
    const shared_setting settings[] = {
        {"--assets", agree_integer(options->assets)},
        {"--step", steps},
        {"--work", works},
        {"--seed", agree_unsigned(options->seed)},
        {"--ring", agree_text(options->ring < 0 ? NULL : duration_us(options->ring).text)},
        {"--core-step", agree_text(duration_us(config->core_step).text)},
        {"--max-delay", agree_text(duration_us(config->max_delay).text)},
        {"--advance", agree_text(options->advance)},
        {"--realtime", config->realtime > 0 ? agree_real(config->realtime) : agree_text(NULL)},
        {"--stall-timeout", agree_real(config->stall_timeout)},
        {"--trace", agree_text(config->trace)},
        {"--timeline", agree_text(options->timeline)},
        {"--duration", agree_text(duration_us(options->duration).text)},
        {"--json", agree_flag(options->json)},
    };
    return agree_on(comm, settings, sizeof settings / sizeof *settings, error);
}

bool sync_options_parse(const cli_job *job, int argc, char **argv, sync_options *options,
                        halolife_error *error)
{
    return error_agree(job->comm, parse(job, argc, argv, options, error), error) &&
           agree(job->comm, options, error);
}
