#include "ensemble/spec.h"

#include "base/text/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool spec_rule_counts(const ensemble_spec *spec, int64_t place, unsigned counts[2])
{
    const uint64_t key = list_at(&spec->lists[LIST_RULES], place);
    counts[0] = key >> 9, counts[1] = key & 511;
    return key < LIFE_LIKE_RULES;
}

life_rule spec_rule(const ensemble_spec *spec, int64_t place)
{
    unsigned counts[2];
    if (spec_rule_counts(spec, place, counts)) return rule_of_counts(counts[0], counts[1]);
    return spec->other_rules[list_at(&spec->lists[LIST_RULES], place) - LIFE_LIKE_RULES];
}

board_size spec_size(const ensemble_spec *spec, int64_t place)
{
    const uint64_t key = list_at(&spec->lists[LIST_SIZES], place);
    return (board_size){(int64_t)(key >> 32), (uint32_t)key};
}

double spec_density(const ensemble_spec *spec, int64_t place)
{
    return (density_key){.key = list_at(&spec->lists[LIST_DENSITIES], place)}.density;
}

uint64_t spec_seed(const ensemble_spec *spec, int64_t place)
{
    return list_at(&spec->lists[LIST_SEEDS], place);
}

uint64_t spec_hash(const ensemble_spec *spec, spec_list list)
{
    return list_hash(&spec->lists[list]) + (list == LIST_RULES ? list_hash(&spec->other_names) : 0);
}

static bool refuse_repeat(const ensemble_spec *spec, spec_list list, const char *item,
                          halolife_error *error)
{
    return error_invalid(error, "%s%s has %s twice, and the same soups would count double",
                         spec->dashes, spec_list_name(list), item);
}

static bool check_repeats(const ensemble_spec *spec, spec_list list, halolife_error *error)
{
    int64_t place;
    char item[RULE_NAME_SIZE];
    if (list == LIST_RULES) {
        if (!list_find_repeat(&spec->other_names, &place, error)) return false;
        if (place >= 0) rule_name(spec->other_rules[place], item);
        if (place >= 0) return refuse_repeat(spec, list, item, error);
    }
    if (!list_find_repeat(&spec->lists[list], &place, error)) return false;
    if (place < 0) return true;
    if (list == LIST_RULES)
        rule_name(spec_rule(spec, place), item);
    else if (list == LIST_SIZES)
        sprintf(item, "%" PRId64 "x%" PRId64, spec_size(spec, place).rows,
                spec_size(spec, place).cols);
    else if (list == LIST_DENSITIES)
        sprintf(item, "%s", number_exact(spec_density(spec, place)).text);
    else
        sprintf(item, "%" PRIu64, spec_seed(spec, place));
    return refuse_repeat(spec, list, item, error);
}

static bool check_limits(const ensemble_spec *spec, halolife_error *error)
{
    double soups = 1;
    for (spec_list list = 0; list < SPEC_LISTS; list++) soups *= (double)spec_count(spec, list);
    if (soups > (double)ENSEMBLE_MAX_SOUPS)
        return error_invalid(error, "the lists make %s soups, and an ensemble has at most %s",
                             number_rounded(soups).text,
                             number_rounded((double)ENSEMBLE_MAX_SOUPS).text);
    if (spec->generations < 0 || spec->generations > ENSEMBLE_MAX_GENERATIONS)
        return error_invalid(error, "%sgenerations must be from 0 to %d, not %" PRId64,
                             spec->dashes, ENSEMBLE_MAX_GENERATIONS, spec->generations);
    return spec_samples(spec) <= ENSEMBLE_MAX_SAMPLES + 1 ||
           error_invalid(error,
                         "a point would have %" PRId64 " rows of stats, and can have %d after its "
                         "first; raise %sstats-every",
                         spec_samples(spec), ENSEMBLE_MAX_SAMPLES, spec->dashes);
}

static bool check_border(const ensemble_spec *spec, halolife_error *error)
{
    if (spec->torus || !spec->has_b0) return true;
    if (spec_count(spec, LIST_RULES) >= LIFE_LIKE_RULES)
        return error_invalid(error,
                             "half of the life-like rules have B0, birth with no neighbours, which "
                             "makes a dead border ambiguous; give %s",
                             *spec->dashes ? "--boundary torus" : "them a torus");
    int64_t place = 0;
    while (!rule_has_b0(spec_rule(spec, place))) place++;
    return rule_check_dead_border(spec_rule(spec, place), error);
}

bool spec_finish(ensemble_spec *spec, halolife_error *error)
{
    static const char *const defaults[SPEC_LISTS] = {"B3/S23", NULL, "0.5", "1"};
    if (spec_count(spec, LIST_SIZES) == 0)
        return error_invalid(error, "%ssizes is required", spec->dashes);
    bool ok = true;
    for (spec_list list = 0; list < SPEC_LISTS; list++)
        ok = ok && (spec_count(spec, list) || spec_add(spec, list, defaults[list], error));
    ok = ok && check_limits(spec, error) && check_border(spec, error);
    for (spec_list list = 0; list < SPEC_LISTS; list++) ok = ok && check_repeats(spec, list, error);
    return ok;
}

void spec_free(ensemble_spec *spec)
{
    for (spec_list list = 0; list < SPEC_LISTS; list++) free(spec->lists[list].runs);
    free(spec->other_rules);
    free(spec->other_names.runs);
}
