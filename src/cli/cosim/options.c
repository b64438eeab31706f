#include "cli/cosim/options.h"

#include "base/agree.h"
#include "base/duration.h"
#include "sync/plan.h"

enum {
    OUTPUT = ARGS_FIRST_KEY,
    DURATION,
    MAX_DELAY,
    CORE_STEP,
    REALTIME,
    STALL_TIMEOUT,
    TRACE,
    FMU_LOG,
    JSON,
};

static const struct argp_option known[] = {
    {"output", OUTPUT, "FILE", 0, "Write the recorded variables there, as CSV (nowhere)"},
    {"duration", DURATION, "T", 0, "Simulated time to run for (the scenario's)"},
    {"max-delay", MAX_DELAY, "T", 0,
     "How far apart any two assets may get; it changes the speed, and never the result (100ms, or "
     "what the steps need)"},
    {"core-step", CORE_STEP, "T", 0, "The core clock's step (the smallest asset step)"},
    {"realtime", REALTIME, "F", 0, "Run at most F times as fast as the wall clock (off)"},
    {"stall-timeout", STALL_TIMEOUT, "T", 0, "Fail if an FMU holds up the run this long (60s)"},
    {"trace", TRACE, "DIR", 0, "Write each asset's clock to DIR/asset-<i>-measure.csv"},
    {"fmu-log", FMU_LOG, NULL, 0, "Ask the FMUs for their debug messages too"},
    {"json", JSON, NULL, 0, "Print one JSON object instead of the summary"},
    {0},
};

static bool take(void *settings, int key, const char *name, const char *value,
                 halolife_error *error)
{
    cosim_options *options = settings;
    halolife_sync_config *config = &options->config;
    switch (key) {
    case OUTPUT: options->output = value; return true;
    case DURATION: return duration_parse(name, value, 1, &options->duration, error);
    case MAX_DELAY: return duration_parse(name, value, 0, &config->max_delay, error);
    case CORE_STEP: return duration_parse(name, value, 1, &config->core_step, error);
    case REALTIME: return args_real(name, value, 1e-9, 1e9, &config->realtime, error);
    case STALL_TIMEOUT: return args_seconds(name, value, &config->stall_timeout, error);
    case TRACE: config->trace = value; return true;
    case FMU_LOG: options->fmu_log = true; return true;
    case JSON: options->json = true; return true;
    default:
        if (options->scenario)
            return error_invalid(
                error, "unexpected '%s'; give one scenario, and --output for the CSV", value);
        options->scenario = value;
        return true;
    }
}

const args_syntax cosim_syntax = {
    .name = "halolife cosim",
    .operands = "SCENARIO",
    .doc =
        "Runs the FMI 2.0 and 3.0 co-simulation FMUs of a JSON scenario, each on a thread of its "
        "own. An FMU is code, and runs with your rights.\v"
        "A time T has a unit: us, ms, s, m or h.",
    .options = known,
    .take = take,
};

static setting_value agree_time(int64_t time, bool given)
{
    return agree_text(given ? plan_time(time).text : NULL);
}

bool cosim_options_parse(const cli_job *job, int argc, char **argv, cosim_options *options,
                         halolife_error *error)
{
    *options = (cosim_options){.config = {.max_delay = -1, .stall_timeout = PLAN_STALL_TIMEOUT}};
    const bool ok = args_parse(&cosim_syntax, argc, argv, options, error) &&
                    (options->scenario ||
                     error_invalid(error, "give a scenario file; see 'halolife cosim --help'"));
    if (!error_agree(job->comm, ok, error)) return false;
    // The clock compares the rest.
    const shared_setting settings[] = {
        {"the scenario", agree_text(options->scenario)},
        {"--output", agree_text(options->output)},
        {"--duration", agree_time(options->duration, options->duration > 0)},
        {"--max-delay", agree_time(options->config.max_delay, options->config.max_delay >= 0)},
        {"--trace", agree_text(options->config.trace)},
        {"--json", agree_flag(options->json)},
    };
    return agree_on(job->comm, settings, sizeof settings / sizeof *settings, error);
}
