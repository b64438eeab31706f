#include "cli/run/dry_run.h"

#include "base/text/number.h"
#include "cli/print.h"
#include "cli/run/setting.h"
#include "io/output.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_WRITTEN = RUN_MAX_OUTPUTS + 5 };

// The code of the libraries counts in each rank's peak, but a node holds it once.
static const double SHARED_CODE_BYTES = 12e6;

// What comes on top of the board's own memory, once on a node.
static double further_bytes(const life_run *run)
{
    const run_options *options = &run->options;
    const life_metadata frame = run_frame_metadata(run), output = run_output_metadata(run);
    double picture = options->frames ? output_bytes("frame.png", &frame) : 0;
    for (int i = 0; i < options->output_count; i++)
        picture = fmax(picture, output_bytes(options->outputs[i], &output));
    return SHARED_CODE_BYTES + picture + (options->verify ? verify_bytes(run->plan) : 0);
}

typedef struct {
    const char *option, *path; // the option without its dashes
} written_file;

static int list_written(const run_options *options, written_file files[MOST_WRITTEN])
{
    int count = 0;
    for (; count < options->output_count; count++)
        files[count] = (written_file){"output", options->outputs[count]};
    const written_file others[] = {{"checkpoint", options->checkpoint},
                                   {"stats", options->stats},
                                   {"frames", options->frames},
                                   {"trace", options->trace},
                                   {"timeline", options->timeline}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (others[i].path) files[count++] = others[i];
    return count;
}

// The rows of the smallest band and of the largest.
static row_range band_sizes(const row_partition *table)
{
    row_range sizes = {INT64_MAX, 0};
    for (int rank = 0; rank < table->ranks; rank++) {
        const int64_t rows = range_count(partition_band(table, rank));
        sizes = (row_range){min64(sizes.first, rows), max64(sizes.end, rows)};
    }
    return sizes;
}

static void print_text(const life_run *run, const run_setting *setting)
{
    const board_plan *plan = run->plan;
    const double further = further_bytes(run);
    const row_range sizes = band_sizes(&plan->partition);
    const bool fits = run->misfit.status == HALOLIFE_OK;
    run_setting_print(stdout, setting);
    printf("generation  %" PRId64 " to %" PRId64 "%s\nband        ", run->first_generation,
           run->last_generation, run->resumed ? ", resumed from the checkpoint" : "");
    if (sizes.first < sizes.end) printf("%" PRId64 " to ", sizes.first);
    printf("%" PRId64 " row%s for a rank\n", sizes.end, print_plural(sizes.end));
    printf("memory      %s for a rank, %s for a node",
           number_of_bytes(plan->rank_bytes + further).text,
           number_of_bytes(plan->node_bytes + further).text);
    if (setting->device_bytes > 0)
        printf(", and %s for a rank on its device", number_of_bytes(setting->device_bytes).text);
    if (plan->sparse_only) fputs(", and more as the pattern grows", stdout);
    printf("\nfits here   %s%s\n", fits ? "yes" : "no: ", fits ? "" : run->misfit.message);

    written_file files[MOST_WRITTEN];
    const int count = list_written(&run->options, files);
    for (int i = 0; i < count; i++)
        printf("%-12s%s (--%s)\n", i ? "" : "writes", files[i].path, files[i].option);
    if (count == 0) puts("writes      no file");
}

static json_t *bytes_as_json(double bytes)
{
    return json_integer((json_int_t)fmin(ceil(bytes), 9e18));
}

static json_t *as_json(const life_run *run)
{
    const board_plan *plan = run->plan;
    written_file files[MOST_WRITTEN];
    const double further = further_bytes(run);
    json_t *writes = json_array(), *o = json_object();
    for (int i = 0, count = list_written(&run->options, files); i < count; i++)
        json_array_append_new(writes, print_name_as_json(files[i].path));
    json_object_set_new(o, "generations", json_integer(run->options.request.generations));
    json_object_set_new(o, "first_generation", json_integer(run->first_generation));
    json_object_set_new(o, "generation", json_integer(run->last_generation));
    json_object_set_new(o, "rows_per_rank", json_integer(band_sizes(&plan->partition).end));
    json_object_set_new(o, "memory_per_rank_bytes", bytes_as_json(plan->rank_bytes + further));
    json_object_set_new(o, "memory_per_node_bytes", bytes_as_json(plan->node_bytes + further));
    json_object_set_new(o, "sparse", json_boolean(run->sparse));
    json_object_set_new(o, "fits", json_boolean(run->misfit.status == HALOLIFE_OK));
    json_object_set_new(o, "writes", writes);
    return o;
}

bool run_dry_print(const life_run *run, halolife_error *error)
{
    run_setting setting;
    const bool ok = run_setting_gather(
        run, (board_rank_work){.device_bytes = run->plan->device_bytes}, &setting, error);
    if (run->options.ranks) {
        setting.ranks = (int)run->options.ranks;
        setting.nodes = (int)run->options.nodes;
    }
    if (ok && run->job->rank == 0 && run->options.json)
        run_setting_print_json(&setting, as_json(run));
    else if (ok && run->job->rank == 0)
        print_text(run, &setting);
    free(setting.of_rank);
    return ok;
}
