#include "cosim/scenario.h"

#include "base/mpi/ranks.h"
#include "base/text/number.h"
#include "cosim/keys.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_BYTES = 30000000 };
static const char zip_mark[] = "PK\3\4";

bool scenario_prefix_error(const cosim_scenario *scenario, halolife_error *error)
{
    const halolife_error cause = *error;
    if (!scenario->single_fmu)
        error_set(error, cause.status, "%.300s: %s", scenario->request->path, cause.message);
    return false;
}

static bool begins(const char *text, int size, const char *mark)
{
    return size >= (int)strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

static bool parse(cosim_scenario *scenario, const char *text, int size, halolife_error *error)
{
    const scenario_request *request = scenario->request;
    const char *path = request->path;
    if (request->input || request->step.per)
        return error_invalid(error, "%s is for one FMU; in a scenario such as %s, %s",
                             request->input ? "--input" : "--step", path,
                             request->input ? "add an asset with \"csv\""
                                            : "each asset has its \"step\"");
    if (begins(text, size, "\xff\xfe") || begins(text, size, "\xfe\xff") || memchr(text, 0, size))
        return error_invalid(error, "%s is UTF-16, or not text; save it as UTF-8", path);
    const int mark = begins(text, size, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t cause;
    scenario->root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &cause);
    if (!scenario->root)
        return error_invalid(error, "%s:%d:%d: not JSON in UTF-8: %s", path, cause.line,
                             cause.column, cause.text);
    return keys_take(scenario, error) || scenario_prefix_error(scenario, error);
}

static bool has_fmu_ending(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".fmu") == 0;
}

// False if the name is taken, or isn't UTF-8.
static bool add_asset(cosim_scenario *scenario, const char *name, const char *path, bool is_table)
{
    if (!*name || json_object_get(scenario->numbers, name) ||
        json_object_set_new(scenario->numbers, name, json_integer(scenario->asset_count)) != 0)
        return false;
    scenario->assets[scenario->asset_count++] = (scenario_asset){
        name, path, scenario->request->step, 0, json_object(), {NAN, true}, .is_table = is_table};
    return true;
}

// The asset is named after its file.
static bool make_single_fmu(cosim_scenario *scenario, halolife_error *error)
{
    const char *path = scenario->request->path, *input = scenario->request->input;
    char *name;
    scenario->single_fmu = true;
    if (!pool_fill(&scenario->pool, scenario->assets, 2, error) ||
        !pool_fill(&scenario->pool, name, SCENARIO_NAME_BYTES + 1, error))
        return false;
    snprintf(name, SCENARIO_NAME_BYTES + 1, "%s", basename(path));
    if (has_fmu_ending(name)) *strrchr(name, '.') = '\0';
    for (char *c = name; *c; c++)
        if (*c == '.' || iscntrl((unsigned char)*c)) *c = '_';
    return ((add_asset(scenario, name, path, false) || add_asset(scenario, "fmu", path, false)) &&
            (!input || add_asset(scenario, "input", input, true) ||
             add_asset(scenario, "csv", input, true))) ||
           error_no_memory(error);
}

// Reads a scenario whole. Of an FMU, it reads only the zip signature.
static bool load(const char *path, char *text, int *size, halolife_error *error)
{
    FILE *file = fopen(path, "re");
    if (file) *size = (int)fread(text, 1, strlen(zip_mark), file);
    if (file && !begins(text, *size, zip_mark))
        *size += (int)fread(text + *size, 1, MOST_BYTES + 1 - *size, file);
    const bool ok = (file && !ferror(file)) || error_cant_read(error, path);
    if (file) fclose(file);
    return ok && (*size <= MOST_BYTES || error_invalid(error, "%s is larger than the limit of %s",
                                                       path, number_of_bytes(MOST_BYTES).text));
}

static void apply_request(cosim_scenario *scenario)
{
    const scenario_request *request = scenario->request;
    if (request->start.per) scenario->start = request->start;
    if (request->duration.per) scenario->duration = request->duration;
    for (int i = 0; request->tolerance > 0 && i < scenario->asset_count; i++)
        scenario->assets[i].terms.tolerance = request->tolerance;
    if (request->record_count == 0) return;
    scenario->records = request->records;
    scenario->record_count = request->record_count;
}

bool scenario_read(MPI_Comm comm, const scenario_request *request, cosim_scenario *scenario,
                   halolife_error *error)
{
    *scenario = (cosim_scenario){request, .numbers = json_object()};
    const char *path = request->path;
    int size = 0;
    char *text = malloc(MOST_BYTES + 1); // of which only the pages that the file fills are touched
    bool ok = error_agree(comm,
                          (text || error_failed(error, "no memory to read %s", path)) &&
                              (ranks_own(comm) != 0 || load(path, text, &size, error)),
                          error);
    if (ok) {
        ranks_broadcast(comm, &size, sizeof size, 0);
        ranks_broadcast(comm, text, size, 0);
        const bool is_fmu = has_fmu_ending(path) || begins(text, size, zip_mark);
        ok = error_agree(
            comm, is_fmu ? make_single_fmu(scenario, error) : parse(scenario, text, size, error),
            error);
    }
    free(text);
    if (ok) apply_request(scenario);
    return ok;
}

void scenario_free(cosim_scenario *scenario)
{
    for (int i = 0; i < scenario->asset_count; i++) json_decref(scenario->assets[i].values);
    json_decref(scenario->root);
    json_decref(scenario->numbers);
    pool_free(&scenario->pool);
}
