#include "cli/cosim/options.h"

#include "base/mpi/agree.h"
#include "sync/config.h"

#include <stdlib.h>
#include <string.h>

enum {
    OUTPUT = ARGS_FIRST_KEY,
    RECORD,
    SET,
    START,
    DURATION,
    TOLERANCE,
    INPUT,
    STEP,
    IN_PROCESS,
    MAX_DELAY,
    CORE_STEP,
    REALTIME,
    STALL_TIMEOUT,
    TRACE,
    FMU_LOG,
    JSON,
};

static const struct argp_option known[] = {
    {"output", OUTPUT, "FILE", 0,
     "Write the recorded variables there, as CSV; - is standard output (nowhere)"},
    {"record", RECORD, "NAME", 0,
     "Record this variable, or all that match * and ?; may be repeated (the scenario's, or all "
     "outputs)"},
    {"set", SET, "NAME=VALUE", 0, "Set a parameter or a start value; may be repeated"},
    {"start", START, "T", 0, "Simulated time to start at (the scenario's, or 0)"},
    {"duration", DURATION, "T", 0, "Simulated time to run for (the scenario's)"},
    {"tolerance", TOLERANCE, "X", 0, "The tolerance for all FMUs (the scenario's, or their own)"},
    {"input", INPUT, "FILE", 0,
     "For one FMU: a CSV file with the time, and a column for each input"},
    {"step", STEP, "T", 0, "For one FMU: its step, or a rate such as 30Hz (its own)"},
    {"in-process", IN_PROCESS, NULL, 0,
     "Run the FMUs inside halolife: faster, and for FMUs that you trust (each in its own process)"},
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
    scenario_request *request = &options->request;
    instances_settings *instances = &options->instances;
    switch (key) {
    case OUTPUT:
        options->output = strcmp(value, "-") == 0 ? NULL : value;
        return request->has_output = true;
    case RECORD: request->records[request->record_count++] = value; return true;
    case SET:
        request->sets[request->set_count++] = value;
        return strchr(value, '=') ||
               error_invalid(error, "--set needs NAME=VALUE, such as tank.volume=0.4, not '%s'",
                             value);
    case START: return duration_read(name, value, DURATION_SIGNED, &request->start, error);
    case DURATION: return duration_read(name, value, DURATION_POSITIVE, &request->duration, error);
    case TOLERANCE: return args_real(name, value, 1e-20, 1, &request->tolerance, error);
    case INPUT:
        if (request->input)
            return error_invalid(error, "give one --input; several need a scenario");
        request->input = value;
        return true;
    case STEP: return duration_read(name, value, DURATION_PERIOD, &request->step, error);
    case IN_PROCESS: return instances->in_process = true;
    case MAX_DELAY: return duration_read(name, value, DURATION_FROM_ZERO, &instances->max_delay, error);
    case CORE_STEP: return duration_read(name, value, DURATION_PERIOD, &instances->core_step, error);
    case REALTIME: return args_real(name, value, 1e-9, 1e9, &instances->realtime, error);
    case STALL_TIMEOUT: return args_seconds(name, value, &instances->stall_timeout, error);
    case TRACE: options->trace = value; return true;
    case FMU_LOG: return instances->logging = true;
    case JSON: return options->json = true;
    default:
        if (request->path)
            return error_invalid(
                error, "unexpected '%s'; give one scenario or FMU, and --output for the CSV",
                value);
        request->path = value;
        return true;
    }
}

const args_syntax cosim_syntax = {
    .name = "halolife cosim",
    .operands = "SCENARIO\nMODEL.fmu",
    .doc = "Runs the FMI 2.0 and 3.0 co-simulation FMUs of a JSON scenario, or one FMU by its "
           "default experiment. An FMU is code, and runs with your rights.\v"
           "A time T has a unit, as in 10ms, 1/30s or 2min. 'halolife info MODEL.fmu' lists an "
           "FMU's variables.",
    .options = known,
    .take = take,
};

static setting_value agree_time(duration_fraction time)
{
    return agree_text(time.per ? duration_text(time).text : NULL);
}

static setting_value agree_texts(const char *const *texts, int count)
{
    setting_value list = {0};
    for (int i = 0; i < count; i++) agree_append(&list, agree_text(texts[i]));
    return count ? list : agree_text(NULL);
}

static bool parse(int argc, char **argv, cosim_options *options, halolife_error *error)
{
    scenario_request *request = &options->request;
    if (!(request->sets = calloc(argc, sizeof *argv)) ||
        !(request->records = calloc(argc, sizeof *argv)))
        return error_failed(error, "out of memory");
    if (!args_parse(&cosim_syntax, argc, argv, options, error)) return false;
    if (!request->path)
        return error_invalid(error, "give a scenario file or an FMU; see 'halolife cosim --help'");
    return !(options->json && cosim_options_stream(options)) ||
           error_invalid(error, "--json and --output - both need standard output; name a file");
}

bool cosim_options_parse(const cli_job *job, int argc, char **argv, cosim_options *options,
                         halolife_error *error)
{
    *options = (cosim_options){.instances = {.stall_timeout = CONFIG_STALL_TIMEOUT}};
    if (!error_agree(job->comm, parse(argc, argv, options, error), error)) return false;
    // The clock compares the rest.
    const scenario_request *request = &options->request;
    const shared_setting settings[] = {
        {"the scenario", agree_text(request->path)},
        {"--output", agree_text(cosim_options_stream(options) ? "-" : options->output)},
        {"--record", agree_texts(request->records, request->record_count)},
        {"--set", agree_texts(request->sets, request->set_count)},
        {"--start", agree_time(request->start)},
        {"--duration", agree_time(request->duration)},
        {"--tolerance", agree_real(request->tolerance)},
        {"--input", agree_text(request->input)},
        {"--step", agree_time(request->step)},
        {"--max-delay", agree_time(options->instances.max_delay)},
        {"--trace", agree_text(options->trace)},
        {"--json", agree_flag(options->json)},
    };
    return agree_on(job->comm, settings, sizeof settings / sizeof *settings, error);
}

void cosim_options_free(cosim_options *options)
{
    free(options->request.sets);
    free(options->request.records);
}
