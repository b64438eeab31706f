// Linked in place of src/life/backends/adaptive/choice.c, this changes a strip's form at random. A
// strip stays tiled for about TILED_STEPS steps, or for ever without that variable.
#include "life/backends/adaptive/choice.h"

#include <stdlib.h>

// The costs make it differ from strip to strip.
static bool once_in(backend_choice *choice, double cost, long times)
{
    unsigned seed = (unsigned)choice->probes + (unsigned)((long long)cost % 1000003);
    choice->probes = rand_r(&seed);
    return (choice->probes >> 8) % times == 0;
}

bool choice_wants_probe(backend_choice *choice, double dense_cost, double probe_cost)
{
    return once_in(choice, dense_cost + probe_cost, 2);
}

bool choice_wants_tiles(backend_choice *choice, double dense_cost, double tile_cost)
{
    const bool wanted = once_in(choice, dense_cost + tile_cost, 2);
    choice->ratio = !wanted && once_in(choice, dense_cost, 2);
    return wanted;
}

bool choice_expects_tiles(const backend_choice *choice)
{
    return choice->ratio > 0;
}

bool choice_wants_dense(backend_choice *choice, double dense_cost, double tile_cost)
{
    const char *steps = getenv("TILED_STEPS");
    return steps && once_in(choice, dense_cost + tile_cost, strtol(steps, NULL, 10));
}
