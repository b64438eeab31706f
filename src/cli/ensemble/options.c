#include "cli/ensemble/options.h"

#include "base/mpi/agree.h"
#include "files/source.h"
#include "life/device.h"
#include "life/limits.h"

#include <stdlib.h>
#include <string.h>

// A line has rules with commas between them, as a spreadsheet saves them, and # begins a comment.
static bool add_line_of_rules(ensemble_spec *spec, char *line, halolife_error *error)
{
    line[strcspn(line, "#")] = '\0';
    for (char *rule; (rule = strsep(&line, ",;\t\""));)
        if (rule[strspn(rule, " ")] && !spec_add(spec, LIST_RULES, rule, error)) return false;
    return true;
}

static bool add_file_of_rules(ensemble_spec *spec, const char *path, halolife_error *error)
{
    file_source *source = malloc(sizeof *source);
    bool ok = (source || error_no_memory(error)) && source_open(source, path, error);
    if (!ok) {
        free(source);
        return false;
    }
    if (memchr(source->next, 0, source->end - source->next))
        ok = error_invalid(error, "%s is not plain text; save it as UTF-8, not as UTF-16", path);
    for (char line[SOURCE_LINE_SIZE]; ok && source_peek(source) != EOF;) {
        halolife_error cause;
        if (!source_line(source, line) && !strchr(line, '#'))
            ok = source_invalid(source, "the line is too long; put each rule on its own");
        else if (!add_line_of_rules(spec, line, &cause))
            ok = source_invalid(source, "%s", cause.message);
    }
    ok = source_close(source, ok);
    free(source);
    return ok && (spec_count(spec, LIST_RULES) || error_invalid(error, "%s has no rule", path));
}

static bool read_list(void *settings, const char *name, const char *text, halolife_error *error)
{
    ensemble_options *o = settings;
    spec_list list = 0;
    while (strcmp(name + 2, spec_list_name(list)) != 0) list++;
    if (!o->reads_lists) return true;
    if (spec_count(&o->spec, list))
        return error_invalid(error, "give %s once, with commas between its items", name);
    if (list != LIST_RULES || *text != '@') return spec_add(&o->spec, list, text, error);
    o->rules_file = text + 1;
    return add_file_of_rules(&o->spec, o->rules_file, error);
}

const char *const ensemble_table_options[ENSEMBLE_TABLES] = {"--output", "--summary", "--stats"};

static bool read_table(void *settings, const char *name, const char *text, halolife_error *error)
{
    ensemble_table table = 0;
    while (table < TABLE_STATS && strcmp(name, ensemble_table_options[table]) != 0) table++;
    const char **path = &((ensemble_options *)settings)->tables[table];
    if (*path) return error_invalid(error, "%s may be given only once", name);
    *path = text;
    const char *ending = strrchr(text, '.');
    if (ending && strcmp(ending, ".gz") == 0)
        return error_invalid(error, "%s writes plain text; give it -, and pipe that to gzip", name);
    return strcmp(text, "-") == 0 || option_check_path(name, text, error);
}

#define OPTION_SETTINGS ensemble_options

static const cli_option table[] = {
    {.help = "The soups; every combination of the lists is run:"},
    {"--sizes", "SIZES", "Sides of squares, or ROWSxCOLS, as in 20,64,30x40 or 10-100:10",
     .read = read_list},
    {"--densities", "DENSITIES", "As in 0.1,0.375 or 0.1-0.9:0.05 (default: 0.5)",
     .read = read_list},
    {"--seeds", "SEEDS", "As in 1-10000 (default: 1)", .read = read_list},
    {"--rules", "RULES",
     "As in B3/S23,HighLife; or @FILE; or life-like for all 262,144 (default: B3/S23)",
     .read = read_list},
    {"--boundary", "dead|torus", "Default: dead", OPTION_CHOICE(boundary)},
    {"--generations", "N", "The most in which a soup can settle",
     OPTION_WHOLE(spec.generations, 0, ENSEMBLE_MAX_GENERATIONS)},

    {.help = "The engine; neither changes a result:"},
    {"--threads", "T", "Per rank (default: OMP_NUM_THREADS, else those of its CPUs that help)",
     OPTION_WHOLE(threads, 1, BOARD_MAX_THREADS)},
    {"--kernel", "NAME", "auto, one that 'halolife info' lists, or opencl for a GPU",
     OPTION_TEXT(kernel)},

    {.help = "Results, as CSV; - prints one:"},
    {"--output", "FILE", "Each soup's lifetime, period and population", .read = read_table},
    {"--summary", "FILE", "Their means and standard errors for each rule, size and density",
     .read = read_table},
    {"--stats", "FILE", "For each of those, the mean density over time", .read = read_table},
    {"--stats-every", "N", "Generations between its rows (default: 1)", .needs = "--stats",
     OPTION_WHOLE(stats_every, 1, ENSEMBLE_MAX_GENERATIONS)},
    {"--json", NULL, "One JSON object instead of the totals", OPTION_FLAG(json)},

    {.help = "Long runs:"},
    {"--checkpoint", "FILE",
     "Keep results here as they come; SIGUSR1, SIGTERM, SIGINT and SIGHUP stop the run",
     OPTION_PATH(checkpoint)},
    {"--resume", NULL, "Go on from the checkpoint, if there is one", .needs = "--checkpoint",
     OPTION_FLAG(resume)},
    {"--dry-run", NULL, "Print the plan, its memory and its files; compute and write nothing",
     OPTION_FLAG(dry_run)},
    {0},
};

const args_syntax ensemble_syntax = {
    .name = "halolife ensemble",
    .usage = "",
    .doc = "Run many random soups, and find the lifetime and period of each.\v"
           "Examples:\n"
           "  halolife ensemble --sizes 20 --seeds 1-1e4 --generations 1e4 --summary -\n"
           "  halolife ensemble --rules Life,HighLife --sizes 16-64:16 --seeds 1-100 \\\n"
           "      --boundary torus --generations 3e4 --output soups.csv\n\n"
           "Exit codes: 0 done, 1 failed while running, 2 bad option or input, 75 stopped by "
           "a signal with a checkpoint written.",
    .options = table,
    .advice = "put commas and no spaces between the items of a list",
};

bool ensemble_on_device(const ensemble_options *options)
{
    return options->kernel && strcmp(options->kernel, DEVICE_KERNEL) == 0;
}

bool ensemble_prints(const ensemble_options *options, ensemble_table which)
{
    return options->tables[which] && strcmp(options->tables[which], "-") == 0;
}

static int count_printed(const ensemble_options *options)
{
    int printed = 0;
    for (ensemble_table i = 0; i < ENSEMBLE_TABLES; i++) printed += ensemble_prints(options, i);
    return printed;
}

bool ensemble_prints_any(const ensemble_options *options)
{
    return count_printed(options) > 0;
}

bool ensemble_options_parse(int argc, char **argv, bool reads_lists, ensemble_options *options,
                            halolife_error *error)
{
    *options = (ensemble_options){{"--"}, reads_lists, "dead", .stats_every = 1};
    args_line line;
    if (!args_parse(&ensemble_syntax, argc, argv, options, &line, error)) return false;
    if (!args_given(&line, "--generations"))
        return error_invalid(error, "--generations is required");
    if (count_printed(options) + options->json > 1)
        return error_invalid(error, "only one of the tables and --json can have standard output");
    options->spec.torus = strcmp(options->boundary, "torus") == 0;
    options->spec.stats_every = options->tables[TABLE_STATS] ? options->stats_every : 0;
    return !reads_lists || spec_finish(&options->spec, error);
}

static setting_value list_value(const ensemble_spec *spec, spec_list list)
{
    setting_value value = {spec_hash(spec, list)};
    snprintf(value.text, sizeof value.text, "a list of %lld with the hash %08x",
             (long long)spec_count(spec, list), (unsigned)value.hash);
    return value;
}

bool ensemble_options_agree(MPI_Comm comm, const ensemble_options *options, halolife_error *error)
{
    const ensemble_spec *spec = &options->spec;
    const shared_setting settings[] = {
        {"--dry-run", agree_flag(options->dry_run)},
        {"--rules", list_value(spec, LIST_RULES)},
        {"--sizes", list_value(spec, LIST_SIZES)},
        {"--densities", list_value(spec, LIST_DENSITIES)},
        {"--seeds", list_value(spec, LIST_SEEDS)},
        {"--boundary", agree_text(options->boundary)},
        {"--generations", agree_integer(spec->generations)},
        {"--output", agree_text(options->tables[TABLE_SOUPS])},
        {"--summary", agree_text(options->tables[TABLE_SUMMARY])},
        {"--stats", agree_text(options->tables[TABLE_STATS])},
        {"--stats-every", agree_integer(options->stats_every)},
        {"--json", agree_flag(options->json)},
        {"--checkpoint", agree_text(options->checkpoint)},
        {"--resume", agree_flag(options->resume)},
    };
    return agree_on(comm, settings, sizeof settings / sizeof *settings, error);
}
