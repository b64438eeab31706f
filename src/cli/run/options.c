#include "cli/run/options.h"

#include "cli/timeline/timeline.h"
#include "io/output.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool read_input(void *settings, const char *name, const char *text, halolife_error *error)
{
    ((run_options *)settings)->input = text;
    return strcmp(text, "-") == 0 || option_check_path(name, text, error);
}

static bool read_output(void *settings, const char *name, const char *text, halolife_error *error)
{
    run_options *o = settings;
    if (strcmp(text, "-") == 0) return o->print_board = true;
    if (o->output_count == RUN_MAX_OUTPUTS)
        return error_invalid(error, "%s may be given at most %d times", name, RUN_MAX_OUTPUTS);
    o->outputs[o->output_count++] = text;
    return option_check_path(name, text, error);
}

static bool read_interval(void *settings, const char *name, const char *text, halolife_error *error)
{
    run_options *o = settings;
    o->checkpoint_every = o->checkpoint_microseconds = 0;
    // Slurm's 00:30:00 goes to duration_parse too, whose refusal lists the units.
    if (strchr(text, ':') || (*text && isalpha((unsigned char)text[strlen(text) - 1])))
        return duration_parse(name, text, 1, &o->checkpoint_microseconds, error);
    return number_read_whole(name, text, 1, BOARD_MAX_GENERATION, (uint64_t *)&o->checkpoint_every,
                             error);
}

static bool read_coordinate(const char *text, int64_t *value)
{
    text += strspn(text, " \t");
    const bool negative = *text == '-';
    uint64_t size;
    if (!number_read_whole("", text + negative, 0, PATTERN_MAX_COORDINATE, &size,
                           &(halolife_error){HALOLIFE_OK}))
        return false;
    *value = negative ? -(int64_t)size : (int64_t)size;
    return true;
}

static bool read_region(void *settings, const char *name, const char *text, halolife_error *error)
{
    enum { X, Y, WIDTH, HEIGHT, PARTS };
    char *copy = strdup(text), *rest = copy;
    if (!copy) return error_no_memory(error);
    int64_t parts[PARTS];
    bool ok = true;
    for (int i = 0; ok && i < PARTS; i++)
        ok = rest && read_coordinate(strsep(&rest, ","), &parts[i]);
    ok = ok && !rest;
    free(copy);
    if (!ok)
        return error_invalid(error,
                             "%s must be X,Y,W,H, such as -10,-10,50,50: four whole numbers within "
                             "2e18 of 0, not '%s'",
                             name, text);
    if (min64(parts[WIDTH], parts[HEIGHT]) < 1 ||
        max64(parts[WIDTH], parts[HEIGHT]) > BOARD_MAX_SIDE)
        return error_invalid(
            error, "%s ends in a width and a height, which must be from 1 to %" PRId64 ", not '%s'",
            name, BOARD_MAX_SIDE, text);
    ((run_options *)settings)->region =
        (life_region){parts[X], parts[Y], parts[WIDTH], parts[HEIGHT]};
    return true;
}

#define OPTION_SETTINGS run_options
#define ROWS OPTION_WHOLE(request.rows, 1, BOARD_MAX_SIDE)
#define COLS OPTION_WHOLE(request.cols, 1, BOARD_MAX_SIDE)
#define GENERATIONS OPTION_WHOLE(request.generations, 0, BOARD_MAX_GENERATION)

static const cli_option table[] = {
    {.help = "The board:"},
    {"--rows", "R", "Height (default: from the input)", ROWS},
    {"--cols", "C", "Width (default: from the input)", COLS},
    {"--generations", "N", "How many to advance; 0 only converts the start", GENERATIONS},
    {"--seed", "S", "Which random soup to start from (default: 1)", OPTION_SEED(seed)},
    {"--density", "P", "Share of live cells in the soup (default: 0.5)",
     OPTION_REAL(density, 0, 1)},
    {"--input", "FILE", "Start from a pattern or snapshot; - is standard input",
     .read = read_input},
    {"--rule", "RULE",
     "Such as B36/S23, HighLife, B2-a/S12, B2/S34H or a MAP (default: the input's, else B3/S23)",
     OPTION_TEXT(request.rule)},
    {"--boundary", "dead|torus", "Default: the input's, else dead",
     OPTION_CHOICE(request.boundary)},
    {"--stop-when-settled", NULL, "End once the whole board repeats, and give its period",
     OPTION_FLAG(stop_when_settled)},

    {.help = "The engine; none of these changes a cell:"},
    {"--threads", "T", "Per rank (default: OMP_NUM_THREADS, else those of its CPUs that help)",
     OPTION_WHOLE(threads, 1, BOARD_MAX_THREADS)},
    {"--kernel", "NAME", "auto, one that 'halolife info' lists, or opencl for a GPU",
     OPTION_TEXT(kernel)},
    {"--device", "N", "Which, for opencl (default: the node's, in turn)",
     OPTION_WHOLE(device, 0, DEVICE_MOST - 1)},
    {"--halo-depth", "K", "Generations between halo exchanges",
     OPTION_WHOLE(halo_depth, 1, BOARD_MAX_HALO_DEPTH)},
    {"--max-delay", "G", "Generations that a strip may get ahead of another",
     OPTION_WHOLE(max_delay, 1, BOARD_MAX_GENERATION)},
    {"--balance", "on|off", "Move rows from slow workers to fast ones (default: on)",
     OPTION_SWITCH(balance)},
    {"--skip", "on|off", "Skip what is empty or has settled; off computes every cell (default: on)",
     OPTION_SWITCH(skip)},
    {"--verify", NULL, "Check the result against the cell-by-cell reference", OPTION_FLAG(verify)},

    {.help = "Results:"},
    {"--output", "FILE",
     "The final board as .pbm, .rle, .rle.gz, .cells or .png; - prints it; may repeat",
     .read = read_output},
    {"--stats", "FILE", "The population over time, as CSV", OPTION_PATH(stats)},
    {"--stats-every", "N", "Generations between its rows (default: 1)", .needs = "--stats",
     OPTION_WHOLE(stats_every, 1, BOARD_MAX_GENERATION)},
    {"--frames", "DIR", "PNG pictures for a film", OPTION_PATH(frames)},
    {"--frames-every", "N", "Generations between them (default: 1)", .needs = "--frames",
     OPTION_WHOLE(frames_every, 1, BOARD_MAX_GENERATION)},
    {"--region", "X,Y,W,H",
     "Pictures, frames and pattern files show only W x H cells, from X,Y to the right and down; "
     "0,0 is the board's middle. Snapshots and checkpoints stay whole",
     .read = read_region},
    {"--trace", "DIR", "Each strip's clock, as CSV", OPTION_PATH(trace)},
    {"--timeline", "FILE.json", TIMELINE_HELP, OPTION_PATH(timeline)},
    {"--json", NULL, "One JSON object instead of the summary", OPTION_FLAG(json)},

    {.help = "Long runs:"},
    {"--checkpoint", "FILE",
     "Save the run at its end, and on SIGUSR1, SIGTERM, SIGINT or SIGHUP, which stop it; "
     ".pbm holds every cell, and .rle or .rle.gz the live ones",
     OPTION_PATH(checkpoint)},
    {"--checkpoint-every", "N|TIME",
     "Also save it every N generations, or after each TIME such as 30s, 10m or 2h",
     .needs = "--checkpoint", .read = read_interval},
    {"--resume", NULL, "Go on from the checkpoint, if there is one", .needs = "--checkpoint",
     OPTION_FLAG(resume)},

    {.help = "Planning:"},
    {"--dry-run", NULL, "Print the plan and its memory; compute and write nothing",
     OPTION_FLAG(dry_run)},
    {"--ranks", "N", "Plan for N ranks, without starting them",
     OPTION_WHOLE(ranks, 1, RUN_MAX_PLANNED_THREADS)},
    {"--nodes", "N", "Spread those over N nodes (default: 1)", .needs = "--ranks",
     OPTION_WHOLE(nodes, 1, RUN_MAX_PLANNED_THREADS)},
    {0},
};

const args_syntax run_syntax = {
    .name = "halolife run",
    .usage = "[ROWS COLS GENERATIONS]",
    .doc = "Evolve a random soup, a pattern or a snapshot.\v"
           "Examples:\n"
           "  halolife run 2000 2000 1e3 --boundary torus --stats population.csv\n"
           "  halolife run --input acorn.rle --generations 5206 --output acorn.png\n"
           "  halolife run 1e4 1e4 100 --region -100,-50,200,100 --output middle.png\n"
           "  mpirun -np 2 halolife run 1e4 1e4 100 --checkpoint saved.pbm --resume\n"
           "  halolife run 4e6 4e6 1000 --dry-run --nodes 64 --ranks 128 --threads 4\n\n"
           "A whole number may have an exponent, as in 1e6 or 2.5e3. "
           "Exit codes: 0 done, 1 failed while running, 2 bad option or input, 75 stopped by "
           "a signal with a checkpoint written.",
    .options = table,
    .operands = {{"ROWS", ROWS}, {"COLS", COLS}, {"GENERATIONS", GENERATIONS}},
    .advice = "see 'halolife run --help'",
};

static bool shows_cells(const run_options *o)
{
    bool any = o->frames || o->print_board;
    for (int i = 0; i < o->output_count; i++) any |= !output_is_snapshot(o->outputs[i]);
    return any;
}

static bool check_together(const run_options *o, const args_line *line, halolife_error *error)
{
    if (line->operands % 3)
        return error_invalid(error, "give all three of ROWS COLS GENERATIONS, or none");
    if (!line->operands && !args_given(line, "--generations"))
        return error_invalid(error, "--generations is required");
    if (args_given(line, "--device") && !run_on_device(o))
        return error_invalid(error, "--device needs --kernel " DEVICE_KERNEL);
    if (o->ranks && !o->dry_run)
        return error_invalid(error, "--ranks needs --dry-run; mpirun or srun starts a run's ranks");
    if (o->ranks && o->nodes > o->ranks)
        return error_invalid(error, "--nodes can't be more than --ranks");
    const char *of_soup = args_given(line, "--seed") ? "--seed" : "--density";
    if (o->input && args_given(line, of_soup))
        return error_invalid(error, "%s is for a random start and can't go with --input", of_soup);
    if (o->region.width && !shows_cells(o))
        return error_invalid(error,
                             "--region needs --frames, or an --output that is .png, .rle, .rle.gz, "
                             ".cells or -; a .pbm or a checkpoint always holds the whole board");
    if (o->print_board && o->json)
        return error_invalid(error, "--output - and --json both need standard output; write the "
                                    "board to a file, such as board.cells");
    return true;
}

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
    args_line line;
    return args_parse(&run_syntax, argc, argv, options, &line, error) &&
           check_together(options, &line, error);
}
