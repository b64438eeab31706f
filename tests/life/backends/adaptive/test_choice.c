// When a strip changes its form.
#include "life/backends/adaptive/choice.h"

#include <criterion/criterion.h>

typedef struct {
    int changes, probes, tiled_steps;
} choice_tally;

// A dense step costs 1 and a probe a thousandth of that.
static choice_tally follow(backend_choice *choice, bool *tiled, int steps, double probed,
                           double real)
{
    choice_tally tally = {0};
    for (int step = 0; step < steps; step++) {
        tally.tiled_steps += *tiled;
        const bool probes = !*tiled && choice_wants_probe(choice, 1, 1e-3);
        const bool changes = *tiled ? choice_wants_dense(choice, 1, real)
                                    : probes && choice_wants_tiles(choice, 1, probed);
        tally.probes += probes;
        tally.changes += changes;
        *tiled ^= changes;
    }
    return tally;
}

Test(choice, a_strip_follows_its_activity_both_ways)
{
    backend_choice choice = {0};
    bool tiled = false;
    for (int round = 0; round < 3; round++) {
        cr_assert_lt(follow(&choice, &tiled, 1000, 3, 3).tiled_steps, 3);
        cr_assert_not(tiled);
        cr_assert_gt(follow(&choice, &tiled, 1000, 0.1, 0.1).tiled_steps, 980);
    }
}

// Or it would take one more dense step, in which its neighbours learn of the change.
Test(choice, a_strip_that_is_plainly_better_in_tiles_says_so_a_step_ahead)
{
    backend_choice choice = {0};
    bool tiled = false, expected = false;
    while (!tiled) {
        expected = choice_expects_tiles(&choice);
        follow(&choice, &tiled, 1, 0.1, 0.1);
    }
    cr_assert(expected);
    cr_assert_not(choice_expects_tiles(&choice));

    choice = (backend_choice){0};
    follow(&choice, &(bool){false}, 100, 3, 3);
    cr_assert_not(choice_expects_tiles(&choice));
}

Test(choice, near_the_balance_it_keeps_its_form)
{
    for (int i = 0; i < 2; i++)
        cr_assert_eq(follow(&(backend_choice){0}, &(bool){i}, 1000, 0.9, 0.9).changes, 0);
}

Test(choice, probes_that_mislead_cost_under_a_percent)
{
    const choice_tally tally = follow(&(backend_choice){0}, &(bool){false}, 10000, 0.1, 3);
    cr_assert_lt(2 * tally.changes + 2 * tally.tiled_steps, 100);
}

Test(choice, dear_probes_are_rare)
{
    backend_choice choice = {0};
    int probes = 0;
    for (int step = 0; step < 10000; step++) probes += choice_wants_probe(&choice, 1, 1);
    cr_assert(probes > 10 && probes < 50);
}
