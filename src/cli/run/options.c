#include "cli/run/options.h"

#include "base/text/duration.h"
#include <ctype.h>
#include <string.h>

enum {
    KEY_ROWS = ARGS_FIRST_KEY, // the first three are the operands too, in this order
    KEY_COLS,
    KEY_GENERATIONS,
    KEY_SEED,
    KEY_DENSITY,
    KEY_INPUT,
    KEY_RULE,
    KEY_BOUNDARY,
    KEY_STOP_WHEN_SETTLED,
    KEY_THREADS,
    KEY_KERNEL,
    KEY_DEVICE,
    KEY_HALO_DEPTH,
    KEY_MAX_DELAY,
    KEY_BALANCE,
    KEY_SKIP,
    KEY_VERIFY,
    KEY_OUTPUT,
    KEY_STATS,
    KEY_STATS_EVERY,
    KEY_FRAMES,
    KEY_FRAMES_EVERY,
    KEY_TRACE,
    KEY_JSON,
    KEY_CHECKPOINT,
    KEY_CHECKPOINT_EVERY,
    KEY_RESUME,
    KEY_DRY_RUN,
    KEY_RANKS,
    KEY_NODES,
    KEY_END,
};

static const struct argp_option table[] = {
    {.doc = "The board:", .group = 1},
    {"rows", KEY_ROWS, "R", .doc = "Height (default: from the input)"},
    {"cols", KEY_COLS, "C", .doc = "Width (default: from the input)"},
    {"generations", KEY_GENERATIONS, "N", .doc = "How many to advance; 0 only converts the start"},
    {"seed", KEY_SEED, "S", .doc = "Which random soup to start from (default: 1)"},
    {"density", KEY_DENSITY, "P", .doc = "Share of live cells in the soup (default: 0.5)"},
    {"input", KEY_INPUT, "FILE", .doc = "Start from a pattern or snapshot; - is standard input"},
    {"rule", KEY_RULE, "RULE", .doc = "A Life-like rule (default: the input's, else B3/S23)"},
    {"boundary", KEY_BOUNDARY, "dead|torus", .doc = "Default: the input's, else dead"},
    {"stop-when-settled", KEY_STOP_WHEN_SETTLED,
     .doc = "End once the whole board repeats, and give its period"},

    {.doc = "The engine; none of these changes a cell:", .group = 2},
    {"threads", KEY_THREADS, "T",
     .doc = "Per rank (default: OMP_NUM_THREADS, else those of its CPUs that help)"},
    {"kernel", KEY_KERNEL, "NAME",
     .doc = "auto, one that 'halolife info' lists, or opencl for a GPU"},
    {"device", KEY_DEVICE, "N", .doc = "Which, for opencl (default: the node's, in turn)"},
    {"halo-depth", KEY_HALO_DEPTH, "K", .doc = "Generations between halo exchanges"},
    {"max-delay", KEY_MAX_DELAY, "G", .doc = "Generations that a strip may get ahead of another"},
    {"balance", KEY_BALANCE, "on|off",
     .doc = "Move rows from slow workers to fast ones (default: on)"},
    {"skip", KEY_SKIP, "on|off",
     .doc = "Skip what is empty or has settled; off computes every cell (default: on)"},
    {"verify", KEY_VERIFY, .doc = "Check the result against the cell-by-cell reference"},

    {.doc = "Results:", .group = 3},
    {"output", KEY_OUTPUT, "FILE",
     .doc = "The final board as .pbm, .rle, .rle.gz, .cells or .png; - prints it; may repeat"},
    {"stats", KEY_STATS, "FILE", .doc = "The population over time, as CSV"},
    {"stats-every", KEY_STATS_EVERY, "N", .doc = "Generations between its rows (default: 1)"},
    {"frames", KEY_FRAMES, "DIR", .doc = "PNG pictures for a film"},
    {"frames-every", KEY_FRAMES_EVERY, "N", .doc = "Generations between them (default: 1)"},
    {"trace", KEY_TRACE, "DIR", .doc = "Each strip's clock, as CSV"},
    {"json", KEY_JSON, .doc = "One JSON object instead of the summary"},

    {.doc = "Long runs:", .group = 4},
    {"checkpoint", KEY_CHECKPOINT, "FILE",
     .doc = "Save the run at its end, and on SIGUSR1, SIGTERM, SIGINT or SIGHUP, which stop it; "
            ".pbm holds every cell, and .rle or .rle.gz the live ones"},
    {"checkpoint-every", KEY_CHECKPOINT_EVERY, "N|TIME",
     .doc = "Also save it every N generations, or after each TIME such as 30s, 10m or 2h"},
    {"resume", KEY_RESUME, .doc = "Go on from the checkpoint, if there is one"},

    {.doc = "Planning:", .group = 5},
    {"dry-run", KEY_DRY_RUN, .doc = "Print the plan and its memory; compute and write nothing"},
    {"ranks", KEY_RANKS, "N", .doc = "Plan for N ranks, without starting them"},
    {"nodes", KEY_NODES, "N", .doc = "Spread those over N nodes (default: 1)"},
    {0},
};

typedef struct {
    run_options *options;
    bool given[KEY_END];
    int operands;
} command_line;

static bool take_path(const char *name, const char *value, const char **path, halolife_error *error)
{
    *path = value;
    // A script's unset variable gives an empty name, or lets the next option take the name's place.
    if (*value && strcmp(value, "-") != 0 && strncmp(value, "--", 2) != 0) return true;
    return error_invalid(error, "%s needs a path, not '%s'", name, value);
}

static bool take_output(run_options *o, const char *name, const char *value, halolife_error *error)
{
    if (strcmp(value, "-") == 0) return o->print_board = true;
    if (o->output_count == RUN_MAX_OUTPUTS)
        return error_invalid(error, "%s may be given at most %d times", name, RUN_MAX_OUTPUTS);
    return take_path(name, value, &o->outputs[o->output_count++], error);
}

static bool take_interval(const char *name, const char *value, int64_t *generations,
                          halolife_error *error)
{
    return args_integer(name, value, 1, BOARD_MAX_GENERATION, generations, error);
}

static bool take_checkpoint_interval(run_options *o, const char *name, const char *value,
                                     halolife_error *error)
{
    o->checkpoint_every = o->checkpoint_microseconds = 0;
    // Slurm's 00:30:00 is meant as a time too, and so is told about the units.
    if (strchr(value, ':') || (*value && isalpha((unsigned char)value[strlen(value) - 1])))
        return duration_parse(name, value, 1, &o->checkpoint_microseconds, error);
    return take_interval(name, value, &o->checkpoint_every, error);
}

static bool take_option(run_options *o, int key, const char *name, const char *value,
                        halolife_error *error)
{
    input_request *request = &o->request;
    switch (key) {
    case KEY_ROWS: return args_integer(name, value, 1, BOARD_MAX_SIDE, &request->rows, error);
    case KEY_COLS: return args_integer(name, value, 1, BOARD_MAX_SIDE, &request->cols, error);
    case KEY_GENERATIONS:
        return args_integer(name, value, 0, BOARD_MAX_GENERATION, &request->generations, error);
    case KEY_SEED: return args_seed(name, value, &o->seed, error);
    case KEY_DENSITY: return args_real(name, value, 0, 1, &o->density, error);
    case KEY_INPUT:
        o->input = value;
        return strcmp(value, "-") == 0 || take_path(name, value, &o->input, error);
    case KEY_THREADS: return args_integer(name, value, 1, BOARD_MAX_THREADS, &o->threads, error);
    case KEY_HALO_DEPTH:
        return args_integer(name, value, 1, BOARD_MAX_HALO_DEPTH, &o->halo_depth, error);
    case KEY_DEVICE: return args_integer(name, value, 0, DEVICE_MOST - 1, &o->device, error);
    case KEY_MAX_DELAY: return take_interval(name, value, &o->max_delay, error);
    case KEY_BALANCE: return args_switch(name, value, &o->balance, error);
    case KEY_SKIP: return args_switch(name, value, &o->skip, error);
    case KEY_OUTPUT: return take_output(o, name, value, error);
    case KEY_STATS: return take_path(name, value, &o->stats, error);
    case KEY_STATS_EVERY: return take_interval(name, value, &o->stats_every, error);
    case KEY_FRAMES: return take_path(name, value, &o->frames, error);
    case KEY_FRAMES_EVERY: return take_interval(name, value, &o->frames_every, error);
    case KEY_TRACE: return take_path(name, value, &o->trace, error);
    case KEY_CHECKPOINT: return take_path(name, value, &o->checkpoint, error);
    case KEY_CHECKPOINT_EVERY: return take_checkpoint_interval(o, name, value, error);
    case KEY_RANKS: return args_integer(name, value, 1, RUN_MAX_PLANNED_THREADS, &o->ranks, error);
    case KEY_NODES: return args_integer(name, value, 1, RUN_MAX_PLANNED_THREADS, &o->nodes, error);
    case KEY_RULE: request->rule = value; break;
    case KEY_BOUNDARY: request->boundary = value; break;
    case KEY_KERNEL: o->kernel = value; break;
    case KEY_VERIFY: o->verify = true; break;
    case KEY_STOP_WHEN_SETTLED: o->stop_when_settled = true; break;
    case KEY_JSON: o->json = true; break;
    case KEY_RESUME: o->resume = true; break;
    case KEY_DRY_RUN: o->dry_run = true; break;
    }
    return true;
}

static bool take(void *settings, int key, const char *name, const char *value,
                 halolife_error *error)
{
    static const char *const operands[] = {"ROWS", "COLS", "GENERATIONS"};
    command_line *line = settings;
    if (key == ARGP_KEY_ARG) {
        if (line->operands == 3 || isalpha((unsigned char)*value))
            return error_invalid(error, "unexpected argument '%s'; see 'halolife run --help'",
                                 value);
        name = operands[line->operands];
        key = KEY_ROWS + line->operands++;
    }
    line->given[key] = true;
    return take_option(line->options, key, name, value, error);
}

static const char *name_of(int key)
{
    const struct argp_option *option = table;
    while (option->key != key) option++;
    return option->name;
}

static bool check_together(const command_line *line, halolife_error *error)
{
    static const int needs[][2] = {{KEY_STATS_EVERY, KEY_STATS},
                                   {KEY_FRAMES_EVERY, KEY_FRAMES},
                                   {KEY_CHECKPOINT_EVERY, KEY_CHECKPOINT},
                                   {KEY_RESUME, KEY_CHECKPOINT},
                                   {KEY_NODES, KEY_RANKS}};
    const bool *given = line->given;
    if (line->operands % 3)
        return error_invalid(error, "give all three of ROWS COLS GENERATIONS, or none");
    if (!given[KEY_GENERATIONS]) return error_invalid(error, "--generations is required");
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
        if (given[needs[i][0]] && !given[needs[i][1]])
            return error_invalid(error, "--%s needs --%s", name_of(needs[i][0]),
                                 name_of(needs[i][1]));
    if (given[KEY_DEVICE] && !run_on_device(line->options))
        return error_invalid(error, "--device needs --kernel " DEVICE_KERNEL);
    if (given[KEY_RANKS] && !given[KEY_DRY_RUN])
        return error_invalid(error, "--ranks needs --dry-run; mpirun or srun starts a run's ranks");
    if (given[KEY_RANKS] && line->options->nodes > line->options->ranks)
        return error_invalid(error, "--nodes can't be more than --ranks");
    if (given[KEY_INPUT] && (given[KEY_SEED] || given[KEY_DENSITY]))
        return error_invalid(error, "--%s is for a random start and can't go with --input",
                             name_of(given[KEY_SEED] ? KEY_SEED : KEY_DENSITY));
    if (line->options->print_board && given[KEY_JSON])
        return error_invalid(error, "--output - and --json both need standard output; write the "
                                    "board to a file, such as board.cells");
    return true;
}

const args_syntax run_syntax = {
    .name = "halolife run",
    .operands = "[ROWS COLS GENERATIONS]",
    .doc = "Evolve a random soup, a pattern or a snapshot.\v"
           "Exit codes: 0 done, 1 failed while running, 2 bad option or input, 75 stopped by "
           "a signal with a checkpoint written.",
    .options = table,
    .take = take,
};

bool run_options_parse(int argc, char **argv, run_options *options, halolife_error *error)
{
    *options = (run_options){.seed = 1,
                             .density = 0.5,
                             .device = DEVICE_IN_TURN,
                             .balance = true,
                             .skip = true,
                             .stats_every = 1,
                             .frames_every = 1,
                             .nodes = 1};
    command_line line = {.options = options};
    return args_parse(&run_syntax, argc, argv, &line, error) && check_together(&line, error);
}
