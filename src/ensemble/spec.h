// What an ensemble is: four lists, of which every combination is a soup. A point is a rule, a size
// and a density, and has a soup for each seed.
#pragma once

#include "ensemble/list.h"
#include "kernels/rule/rule.h"

#define ENSEMBLE_MAX_SOUPS INT64_C(1000000000000)
enum {
    ENSEMBLE_MAX_SIDE = 65535, // so a population has 32 bits
    ENSEMBLE_MAX_SIZES = 100000,
    ENSEMBLE_MAX_GENERATIONS = 1000000000,
    ENSEMBLE_MAX_SAMPLES = 10000000,
};

// In the order of the output, where the last runs fastest.
typedef enum { LIST_RULES, LIST_SIZES, LIST_DENSITIES, LIST_SEEDS, SPEC_LISTS } spec_list;

// Set the first four members and zero the rest. Then add to the lists, and call spec_finish.
typedef struct {
    const char *dashes; // what comes before a list's name in a message
    bool torus;
    int64_t generations;
    int64_t stats_every; // generations between samples of the population; 0 for none

    key_list lists[SPEC_LISTS];
    // The rules that aren't Life-like, and the hashes of their names.
    life_rule *other_rules;
    key_list other_names;
    bool has_b0;
} ensemble_spec;

const char *spec_list_name(spec_list list); // such as "rules"

// Adds items as users write them, with commas between them.
bool spec_add(ensemble_spec *spec, spec_list list, const char *text, halolife_error *error);

// Gives empty lists the defaults of a run, and checks the whole.
bool spec_finish(ensemble_spec *spec, halolife_error *error);
void spec_free(ensemble_spec *spec);

static inline int64_t spec_count(const ensemble_spec *spec, spec_list list)
{
    return spec->lists[list].count;
}

static inline int64_t spec_points(const ensemble_spec *spec)
{
    return spec_count(spec, LIST_RULES) * spec_count(spec, LIST_SIZES) *
           spec_count(spec, LIST_DENSITIES);
}

static inline int64_t spec_soups(const ensemble_spec *spec)
{
    return spec_points(spec) * spec_count(spec, LIST_SEEDS);
}

// Of each point's population, from generation 0 on.
static inline int64_t spec_samples(const ensemble_spec *spec)
{
    return spec->stats_every ? spec->generations / spec->stats_every + 1 : 0;
}

// The same for two lists only if they have the same items in the same order.
uint64_t spec_hash(const ensemble_spec *spec, spec_list list);

typedef struct {
    int64_t rows, cols;
} board_size;

// Each takes a place in its list.
life_rule spec_rule(const ensemble_spec *spec, int64_t place);
bool spec_rule_counts(const ensemble_spec *spec, int64_t place, unsigned counts[2]); // Life-like?
board_size spec_size(const ensemble_spec *spec, int64_t place);
double spec_density(const ensemble_spec *spec, int64_t place);
uint64_t spec_seed(const ensemble_spec *spec, int64_t place);

// The keys of the items. Rules that aren't Life-like are numbered from the end of those that are.
enum { LIFE_LIKE_RULES = 1 << 18 };

static inline uint64_t key_of_counts(const unsigned counts[2])
{
    return counts[0] << 9 | counts[1];
}

static inline uint64_t key_of_size(uint64_t rows, uint64_t cols)
{
    return rows << 32 | cols;
}

typedef union {
    double density;
    uint64_t key;
} density_key;
