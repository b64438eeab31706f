#include "cli/run/setting.h"

#include "base/mpi/wait.h"
#include "base/os/memory.h"
#include "base/text/number.h"
#include "cli/print.h"

#include <halolife/version.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool run_setting_gather(const life_run *run, board_rank_work work, run_setting *setting,
                        halolife_error *error)
{
    const cli_job *job = run->job;
    const board_plan *plan = run->plan;
    int place_on_node;
    MPI_Comm_rank(job->node, &place_on_node);
    rank_result own = {.leads_node = place_on_node == 0,
                       .threads = plan->threads,
                       .oversubscribed = plan->oversubscribed,
                       .work = work,
                       .peak_bytes = HALOLIFE_SIMULATED ? 0 : memory_peak()};
    ranks_name_host(own.host);
    while (strcmp(board_kernel_name(own.kernel), plan->kernel) != 0) own.kernel++;
    if (plan->on_device) memcpy(own.device, plan->device.info.name, sizeof own.device);

    rank_result *all = calloc(job->ranks, sizeof *all);
    *setting = (run_setting){run, all, .ranks = job->ranks};
    if (!error_agree(job->comm, all || error_no_memory(error), error)) return false;
    ranks_gather(job->comm, &own, sizeof own, all);

    setting->least_threads = setting->most_threads = own.threads;
    setting->fastest_kernel = setting->slowest_kernel = own.kernel;
    for (const rank_result *of = all; of < all + job->ranks; of++) {
        setting->nodes += of->leads_node;
        setting->least_threads = (int)min64(setting->least_threads, of->threads);
        setting->most_threads = (int)max64(setting->most_threads, of->threads);
        setting->fastest_kernel = (int)min64(setting->fastest_kernel, of->kernel);
        setting->slowest_kernel = (int)max64(setting->slowest_kernel, of->kernel);
        setting->oversubscribed |= of->oversubscribed;
        setting->peak_bytes = fmax(setting->peak_bytes, of->peak_bytes);
        setting->device_bytes = fmax(setting->device_bytes, of->work.device_bytes);
    }
    return true;
}

static void print_engine(FILE *out, const run_setting *setting)
{
    const board_plan *plan = setting->run->plan;
    fprintf(out, "engine      %d rank%s x ", setting->ranks, print_plural(setting->ranks));
    if (setting->least_threads < setting->most_threads)
        fprintf(out, "%d to ", setting->least_threads);
    fprintf(out, "%d thread%s", setting->most_threads, print_plural(setting->most_threads));
    if (setting->nodes > 1) fprintf(out, " on %d nodes", setting->nodes);
    fputs(setting->oversubscribed ? " (oversubscribed), " : ", ", out);
    if (setting->fastest_kernel < setting->slowest_kernel)
        fprintf(out, "kernels from %s to %s", board_kernel_name(setting->fastest_kernel),
                board_kernel_name(setting->slowest_kernel));
    else
        fprintf(out, "%s kernel", plan->kernel);
    fprintf(out, ", halo depth %" PRId64 ", max delay %" PRId64 "\n", plan->halo_depth,
            plan->max_delay);
}

static void print_devices(FILE *out, const run_setting *setting)
{
    const char *name = NULL;
    bool alike = true;
    for (int rank = 0; rank < setting->run->job->ranks; rank++) {
        const char *its = setting->of_rank[rank].device;
        if (*its && !name) name = its;
        alike &= !*its || strcmp(its, name) == 0;
    }
    const int devices = setting->run->plan->devices;
    if (name && alike) fprintf(out, "devices     %d x %s\n", devices, name);
    if (name && !alike) fprintf(out, "devices     %d: %s, and other kinds\n", devices, name);
}

void run_setting_print(FILE *out, const run_setting *setting)
{
    const run_options *options = &setting->run->options;
    const life_metadata *metadata = &setting->run->metadata;
    char rule[RULE_NAME_SIZE];
    rule_name(metadata->rule, rule);
    fprintf(out, "board       %" PRId64 " x %" PRId64 ", %s, %s\n", metadata->rows, metadata->cols,
            rule,
            metadata->torus       ? "torus"
            : metadata->unbounded ? "sized for the infinite plane"
                                  : "dead border");
    if (options->input)
        fprintf(out, "start       %s\n", options->input);
    else
        fprintf(out, "start       soup, seed %" PRIu64 ", density %s\n", options->seed,
                number_exact(options->density).text);
    if (setting->run->region.width)
        fprintf(out, "region      %s\n", region_text(setting->run->region).text);
    print_engine(out, setting);
    print_devices(out, setting);
}

static json_t *region_as_json(life_region region)
{
    if (!region.width) return json_null();
    return json_pack("[IIII]", (json_int_t)region.x, (json_int_t)region.y, (json_int_t)region.width,
                     (json_int_t)region.height);
}

void run_setting_print_json(const run_setting *setting, json_t *more)
{
    const run_options *options = &setting->run->options;
    const life_metadata *metadata = &setting->run->metadata;
    char rule[RULE_NAME_SIZE];
    rule_name(metadata->rule, rule);
    json_t *o = json_object();
    json_object_set_new(o, "input", print_name_as_json(options->input));
    json_object_set_new(o, "rows", json_integer(metadata->rows));
    json_object_set_new(o, "cols", json_integer(metadata->cols));
    json_object_set_new(o, "rule", json_string(rule));
    json_object_set_new(o, "boundary", json_string(metadata->torus ? "torus" : "dead"));
    json_object_set_new(o, "region", region_as_json(setting->run->region));
    json_object_set_new(o, "version", json_string(halolife_version()));
    json_object_set_new(o, "nodes", json_integer(setting->nodes));
    json_object_set_new(o, "ranks", json_integer(setting->ranks));
    json_object_set_new(o, "threads", json_integer(setting->most_threads));
    json_object_set_new(o, "kernel", json_string(board_kernel_name(setting->slowest_kernel)));
    json_object_set_new(o, "halo_depth", json_integer(setting->run->plan->halo_depth));
    json_object_set_new(o, "max_delay", json_integer(setting->run->plan->max_delay));
    json_object_set_new(o, "skip", json_boolean(options->skip));
    json_object_set_new(o, "devices", json_integer(setting->run->plan->devices));
    const json_int_t device_bytes = (json_int_t)fmin(setting->device_bytes, 9e18);
    json_object_set_new(o, "device_memory_bytes",
                        device_bytes ? json_integer(device_bytes) : json_null());
    json_object_update(o, more);
    json_decref(more);

    // Jansson's integers end at 2^63 - 1, and it would round the density like a time.
    char soup[128] = "\"seed\": null, \"density\": null, ";
    if (!options->input)
        snprintf(soup, sizeof soup, "\"seed\": %" PRIu64 ", \"density\": %s, ", options->seed,
                 number_exact(options->density).text);
    print_json_after(setting->run->job, soup, o);
}
