#include "life/backends/adaptive/choice.h"

#include <math.h>

static const double probing_share = 0.003; // of a dense strip's time
static const double worthy_ratio = 0.8;    // lower than 1, so that a strip doesn't go to and fro
static const double changing_steps = 2;    // what a change costs, either way, in dense steps
enum { LEAST_PROBES = 3, RECENT_PROBES = 8, MOST_SETBACKS = 10 };

bool choice_wants_probe(backend_choice *choice, double dense_cost, double probe_cost)
{
    choice->unprobed += dense_cost;
    if (dense_cost > 0 && choice->unprobed * probing_share < probe_cost) return false;
    choice->unprobed = 0;
    return true;
}

// An empty strip costs nothing either way, and in tiles it takes no memory.
bool choice_wants_tiles(backend_choice *choice, double dense_cost, double tile_cost)
{
    if (choice->probes < RECENT_PROBES) choice->probes++;
    if (dense_cost > 0) choice->ratio += (tile_cost / dense_cost - choice->ratio) / choice->probes;
    if (dense_cost > 0 && (choice->probes < LEAST_PROBES || choice->ratio >= worthy_ratio))
        return false;
    *choice = (backend_choice){.setbacks = choice->setbacks};
    return true;
}

bool choice_expects_tiles(const backend_choice *choice)
{
    return choice->unprobed == 0 && choice->probes >= LEAST_PROBES - 1 &&
           choice->ratio < worthy_ratio;
}

// Probes see only a sample. Where they were wrong, the strip backs off for twice as long each time.
bool choice_wants_dense(backend_choice *choice, double dense_cost, double tile_cost)
{
    choice->gain += dense_cost - tile_cost;
    choice->loss = fmax(0, choice->loss + tile_cost - dense_cost);
    const double change = changing_steps * dense_cost;
    if (dense_cost == 0 || choice->loss <= change) return false;
    const int setbacks = choice->gain > 2 * change ? 0 : choice->setbacks + 1;
    *choice = (backend_choice){.setbacks = (int)fmin(setbacks, MOST_SETBACKS)};
    choice->unprobed = -ldexp(8 * change, choice->setbacks);
    return true;
}
