#include "cli/cosim/options.h"

#include "base/mpi/agree.h"
#include "cli/timeline/timeline.h"
#include "sync/config.h"

#include <stdlib.h>
#include <string.h>

static bool read_output(void *settings, const char *name, const char *text, halolife_error *error)
{
    cosim_options *options = settings;
    options->request.has_output = true;
    options->output = strcmp(text, "-") == 0 ? NULL : text;
    return !options->output || option_check_path(name, text, error);
}

static bool read_record(void *settings, const char *name, const char *text, halolife_error *error)
{
    scenario_request *request = &((cosim_options *)settings)->request;
    request->records[request->record_count++] = text;
    return *text || error_invalid(error, "%s needs a variable's name", name);
}

static bool read_set(void *settings, const char *name, const char *text, halolife_error *error)
{
    scenario_request *request = &((cosim_options *)settings)->request;
    request->sets[request->set_count++] = text;
    return strchr(text, '=') ||
           error_invalid(error, "%s needs NAME=VALUE, such as tank.volume=0.4, not '%s'", name,
                         text);
}

static bool read_input(void *settings, const char *name, const char *text, halolife_error *error)
{
    scenario_request *request = &((cosim_options *)settings)->request;
    if (request->input) return error_invalid(error, "give one %s; several need a scenario", name);
    request->input = text;
    return true;
}

#define OPTION_SETTINGS cosim_options

static const cli_option table[] = {
    {"--output", "FILE", "Write the recorded variables there, as CSV; - is standard output",
     .read = read_output},
    {"--record", "NAME",
     "Record this variable, or all that match * and ?; may repeat (default: the scenario's, or all "
     "outputs)",
     .read = read_record},
    {"--set", "NAME=VALUE", "Set a parameter or a start value; may repeat", .read = read_set},
    {"--start", "T", "Simulated time to start at (default: the scenario's, or 0)",
     OPTION_TIME(request.start, DURATION_SIGNED)},
    {"--duration", "T", "Simulated time to run for (default: the scenario's)",
     OPTION_TIME(request.duration, DURATION_POSITIVE)},
    {"--tolerance", "X", "For all FMUs (default: the scenario's, or their own)",
     OPTION_REAL(request.tolerance, 1e-20, 1)},
    {"--input", "FILE", "For one FMU: a CSV file with the time, and a column for each input",
     .read = read_input},
    {"--step", "T", "For one FMU: its step, or a rate such as 30Hz (default: its own)",
     OPTION_TIME(request.step, DURATION_PERIOD)},
    {"--in-process", NULL,
     "Run the FMUs inside halolife, not each in its own process: faster, for FMUs that you trust",
     OPTION_FLAG(instances.in_process)},
    {"--max-delay", "T",
     "How far apart any two assets may get; it changes the speed, and never the result (default: "
     "100ms, or what the steps need)",
     OPTION_TIME(instances.max_delay, DURATION_FROM_ZERO)},
    {"--core-step", "T", "The core clock's step (default: the smallest asset step)",
     OPTION_TIME(instances.core_step, DURATION_PERIOD)},
    {"--realtime", "F", "Run at most F times as fast as the wall clock",
     OPTION_REAL(instances.realtime, 1e-9, 1e9)},
    {"--stall-timeout", "T", "Fail if an FMU holds up the run this long (default: 60s)",
     OPTION_SECONDS(instances.stall_timeout)},
    {"--trace", "DIR", "Write each asset's clock to DIR/asset-<i>-measure.csv", OPTION_PATH(trace)},
    {"--timeline", "FILE.json", TIMELINE_HELP, OPTION_PATH(timeline)},
    {"--fmu-log", NULL, "Ask the FMUs for their debug messages too",
     OPTION_FLAG(instances.logging)},
    {"--json", NULL, "Print one JSON object instead of the summary", OPTION_FLAG(json)},
    {0},
};

const args_syntax cosim_syntax = {
    .name = "halolife cosim",
    .usage = "SCENARIO\nMODEL.fmu",
    .doc = "Run the FMI 2.0 and 3.0 co-simulation FMUs of a JSON scenario, or one FMU by its "
           "default experiment. An FMU is code, and runs with your rights.\v"
           "Examples:\n"
           "  halolife cosim heating.json --set tank.volume=0.4 --output heating.csv\n"
           "  halolife cosim Tank.fmu --duration 10s --step 1s --output -\n\n"
           "A time T has a unit, as in 10ms, 1/30s or 2min. 'halolife info MODEL.fmu' lists an "
           "FMU's variables.",
    .options = table,
    .operands = {{"SCENARIO", OPTION_TEXT(request.path)}},
    .advice = "give one scenario or FMU, and --output for the CSV",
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
        return error_no_memory(error);
    if (!args_parse(&cosim_syntax, argc, argv, options, NULL, error)) return false;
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
    // The sync library compares --core-step, --realtime and --stall-timeout itself.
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
        {"--timeline", agree_text(options->timeline)},
        {"--json", agree_flag(options->json)},
    };
    return agree_on(job->comm, settings, sizeof settings / sizeof *settings, error);
}

void cosim_options_free(cosim_options *options)
{
    free(options->request.sets);
    free(options->request.records);
}
