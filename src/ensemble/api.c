// The public functions of an ensemble, whose records go straight into the caller's array.
#include "ensemble/control.h"
#include "ensemble/workers.h"

#include <locale.h>
#include <stdatomic.h>
#include <stdlib.h>

_Static_assert((int)RULE_NAME_SIZE <= (int)HALOLIFE_RULE_NAME_SIZE, "a name fits");

struct halolife_ensemble {
    ensemble_spec spec;
    chunk_layout layout;
};

// A density has a decimal point, whatever locale the program has set.
static bool read_lists(ensemble_spec *spec, const halolife_ensemble_config *config,
                       halolife_error *error)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return error_no_memory(error);
    const locale_t own = uselocale(plain);
    const char *const texts[] = {config->rules, config->sizes, config->densities, config->seeds};
    bool ok = true;
    for (spec_list list = 0; list < SPEC_LISTS; list++)
        ok = ok && (!texts[list] || spec_add(spec, list, texts[list], error));
    ok = ok && spec_finish(spec, error);
    uselocale(own);
    freelocale(plain);
    return ok;
}

halolife_ensemble *halolife_ensemble_create(const halolife_ensemble_config *config,
                                            halolife_error *error)
{
    halolife_ensemble *ensemble = malloc(sizeof *ensemble);
    if (ensemble) *ensemble = (halolife_ensemble){{"", config->torus, config->generations}};
    if ((ensemble || error_no_memory(error)) && read_lists(&ensemble->spec, config, error) &&
        layout_init(&ensemble->layout, &ensemble->spec, true, error))
        return ensemble;
    halolife_ensemble_destroy(ensemble);
    return NULL;
}

void halolife_ensemble_destroy(halolife_ensemble *ensemble)
{
    if (!ensemble) return;
    layout_release(&ensemble->layout);
    spec_free(&ensemble->spec);
    free(ensemble);
}

int64_t halolife_ensemble_soups(const halolife_ensemble *ensemble)
{
    return spec_soups(&ensemble->spec);
}

bool halolife_ensemble_rule(const halolife_ensemble *ensemble, int64_t place,
                            char name[HALOLIFE_RULE_NAME_SIZE])
{
    if (place < 0 || place >= spec_count(&ensemble->spec, LIST_RULES)) return false;
    rule_name(spec_rule(&ensemble->spec, place), name);
    return true;
}

typedef struct {
    const chunk_layout *layout;
    halolife_soup *soups;
    const halolife_ensemble_control *control;
    _Atomic int64_t next; // chunk; relaxed, as it only deals out numbers
} array_run;

static take_outcome take(void *context, int thread, int64_t *chunk)
{
    (void)thread;
    array_run *run = context;
    *chunk = atomic_fetch_add_explicit(&run->next, 1, memory_order_relaxed);
    return *chunk < run->layout->chunks ? TAKE_GOT : TAKE_NO_MORE;
}

// NOLINTNEXTLINE(readability-non-const-parameter): team_hooks gives its type
static bool put(void *context, const soup_chunk *chunk, uint8_t *record, halolife_error *error)
{
    (void)error;
    const array_run *run = context;
    const ensemble_spec *spec = run->layout->spec;
    const board_size size = spec_size(spec, chunk->of->size);
    const soup_outcome *outcome = (const soup_outcome *)(record + chunk->outcomes_at);
    for (int64_t index = 0; index < chunk->points; index++) {
        const int64_t point = layout_point_of(run->layout, chunk, index);
        const point_places places = layout_point(run->layout, point);
        halolife_soup *soups = run->soups + point * spec_count(spec, LIST_SEEDS);
        for (int64_t i = chunk->first_seed; i < chunk->first_seed + chunk->seeds; i++, outcome++)
            soups[i] = (halolife_soup){places.rule,
                                       size.rows,
                                       size.cols,
                                       spec_density(spec, places.density),
                                       spec_seed(spec, i),
                                       outcome->period ? (int64_t)outcome->lifetime : -1,
                                       outcome->period ? (int64_t)outcome->period : -1,
                                       outcome->population};
    }
    return true;
}

static bool poll(void *context)
{
    return control_go_on(((array_run *)context)->control, &(halolife_error){HALOLIFE_OK});
}

bool halolife_ensemble_run(const halolife_ensemble *ensemble, halolife_soup *soups,
                           const halolife_ensemble_control *control, halolife_error *error)
{
    const int threads = control_threads(control, ensemble->layout.chunks, error);
    const ensemble_team team = {&ensemble->layout, method_find_kernel(NULL, error), NULL, threads,
                                threads};
    array_run run = {&ensemble->layout, soups, control};
    double bytes;
    return threads && workers_bytes(&team, &bytes, error) &&
           control_check_memory(threads, bytes, error) &&
           workers_run(&team, (team_hooks){&run, take, put, poll}, error) &&
           control_go_on(control, error);
}
