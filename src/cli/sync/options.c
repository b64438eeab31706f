#include "cli/sync/options.h"

#include "base/integer.h"
#include "base/mpi/agree.h"
#include "base/text/duration.h"
#include "sync/config.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    ASSETS = ARGS_FIRST_KEY,
    STEP,
    CORE_STEP,
    MAX_DELAY,
    DURATION,
    WORK,
    SEED,
    RING,
    ADVANCE,
    REALTIME,
    STALL_TIMEOUT,
    TRACE,
    JSON,
};

static const struct argp_option known[] = {
    {"assets", ASSETS, "N", 0, "In the whole job, one thread each (4)"},
    {"step", STEP, "T[,T...]", 0, "The assets' steps, cycled over them (10ms)"},
    {"core-step", CORE_STEP, "T", 0, "The core clock's step (the smallest asset step)"},
    {"max-delay", MAX_DELAY, "T", 0, "How far apart any two assets may get (100ms)"},
    {"duration", DURATION, "T", 0, "Simulated time to run for (10s)"},
    {"work", WORK, "W[,W...]", 0,
     "Cost of a step, cycled over the assets: none, busy:T, sleep:T, or random with that mean, "
     "busy:exp:T, sleep:exp:T (none)"},
    {"seed", SEED, "S", 0, "For random work (1)"},
    {"ring", RING, "T", 0,
     "Each asset sends a double to the next, over a port with this delay (off)"},
    {"advance", ADVANCE, "RULES", 0, "look-ahead, or classic, which can overshoot (look-ahead)"},
    {"realtime", REALTIME, "F", 0, "Run at most F times as fast as the wall clock (off)"},
    {"stall-timeout", STALL_TIMEOUT, "T", 0, "Fail if an asset holds the clock this long (60s)"},
    {"trace", TRACE, "DIR", 0, "Write each asset's clock to DIR/asset-<i>-measure.csv"},
    {"json", JSON, NULL, 0, "Print one JSON object instead of the summary"},
    {0},
};

static bool take_list(sync_options *options, int key, const char *name, const char *text,
                      halolife_error *error)
{
    for (int i = 0; i < SYNC_MAX_LIST; i++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        char item[128]; // no valid item is this long, and a cut one has lost its unit
        snprintf(item, sizeof item, "%.*s", (int)length, text);
        if (key == STEP ? !duration_parse(name, item, 1, &options->steps[i], error)
                        : !work_parse(name, item, &options->works[i], error))
            return false;
        *(key == STEP ? &options->step_count : &options->work_count) = i + 1;
        if (!text[length]) return true;
        text += length + 1;
    }
    return error_invalid(error, "%s takes at most %d values", name, SYNC_MAX_LIST);
}

static bool take(void *settings, int key, const char *name, const char *value,
                 halolife_error *error)
{
    sync_options *options = settings;
    halolife_sync_config *config = &options->config;
    switch (key) {
    case ASSETS: return args_integer(name, value, 1, INT32_MAX, &options->assets, error);
    case STEP:
    case WORK: return take_list(options, key, name, value, error);
    case CORE_STEP: return duration_parse(name, value, 1, &config->core_step, error);
    case MAX_DELAY: return duration_parse(name, value, 0, &config->max_delay, error);
    case DURATION: return duration_parse(name, value, 1, &options->duration, error);
    case SEED: return args_seed(name, value, &options->seed, error);
    case RING: return duration_parse(name, value, 0, &options->ring, error);
    case REALTIME: return args_real(name, value, 1e-9, 1e9, &config->realtime, error);
    case ADVANCE:
        config->classic = strcmp(value, "classic") == 0;
        return config->classic || strcmp(value, "look-ahead") == 0 ||
               error_invalid(error, "%s must be look-ahead or classic, not '%s'", name, value);
    case STALL_TIMEOUT: return args_seconds(name, value, &config->stall_timeout, error);
    case TRACE: config->trace = value; return true;
    case JSON: options->json = true; return true;
    default: return error_invalid(error, "unexpected '%s'; see 'halolife sync --help'", value);
    }
}

const args_syntax sync_syntax = {
    .name = "halolife sync",
    .doc = "Runs assets that only take time under the core clock, and measures their lag.\v"
           "A time T has a unit, as in 250us, 10ms, 1.5s or 2min.",
    .options = known,
    .take = take,
};

static bool parse(const cli_job *job, int argc, char **argv, sync_options *options,
                  halolife_error *error)
{
    *options = (sync_options){.config = {.max_delay = 100000, .stall_timeout = CONFIG_STALL_TIMEOUT},
                              .assets = 4,
                              .duration = 10000000,
                              .steps = {10000},
                              .step_count = 1,
                              .work_count = 1,
                              .ring = -1,
                              .seed = 1};
    if (!args_parse(&sync_syntax, argc, argv, options, error)) return false;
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
        {"--advance", agree_text(config->classic ? "classic" : "look-ahead")},
        {"--realtime", config->realtime > 0 ? agree_real(config->realtime) : agree_text(NULL)},
        {"--stall-timeout", agree_real(config->stall_timeout)},
        {"--trace", agree_text(config->trace)},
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
