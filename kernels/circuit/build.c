// Meeting any demand, by splitting its cases until one gate serves each part.
#include "kernels/circuit/draft.h"

// How far a part is from wanting one value throughout.
static int64_t impurity(int64_t on, int64_t off)
{
    return 1024 * on * off / (on + off);
}

// The signal that sorts the cases best. There is one, since the cells tell all cases apart.
static int choose_split(circuit_draft *draft, const case_demand *demand, int noise)
{
    const int blocks = draft->blocks;
    const int on = cases_in_both(&demand->on, &demand->on, blocks);
    const int off = cases_in_both(&demand->off, &demand->off, blocks);
    int best = 0;
    int64_t least = INT64_MAX;
    for (int k = 0; k < draft->usable.count; k++) {
        const case_set *value = &draft->values[draft->usable.at[k]];
        const int set_on = cases_in_both(&demand->on, value, blocks);
        const int set_off = cases_in_both(&demand->off, value, blocks);
        if (set_on + set_off == 0 || set_on + set_off == on + off) continue;
        const int64_t mixed = (impurity(set_on, set_off) + impurity(on - set_on, off - set_off)) *
                              (1000 + draft_draw(draft, noise));
        if (mixed < least) least = mixed, best = draft->usable.at[k];
    }
    draft->work += (int64_t)3 * draft->usable.count;
    return best;
}

int draft_build(circuit_draft *draft, const case_demand *demand, int noise)
{
    const int blocks = draft->blocks;
    if (!cases_any(&demand->on, blocks)) return draft_add_two(draft, GATE_XOR, 0, 0);
    const int found = draft_match(draft, demand, NO_SIGNAL);
    if (found != NO_SIGNAL) return found;

    const int pick = choose_split(draft, demand, noise);
    case_demand clear, set;
    demand_where(&clear, demand, &draft->values[pick], false, blocks);
    demand_where(&set, demand, &draft->values[pick], true, blocks);
    if (!cases_any(&clear.on, blocks))
        return draft_add_two(draft, GATE_AND, pick, draft_build(draft, &set, noise));
    const int zero = draft_build(draft, &clear, noise);
    if (!cases_any(&set.on, blocks)) return draft_add_two(draft, GATE_AND_NOT, zero, pick);
    if (!cases_any(&set.off, blocks)) return draft_add_two(draft, GATE_OR, zero, pick);
    if (draft->net->problem->gates != GATES_TWO_INPUTS)
        return draft_add(draft,
                         (logic_gate){GATE_SELECT, {pick, draft_build(draft, &set, noise), zero}});

    // A select would take three gates. Correcting the first part's signal takes two.
    for (int i = 0; i < blocks; i++) {
        const case_block exchanged =
            (set.on.block[i] | set.off.block[i]) & draft->values[zero].block[i];
        set.on.block[i] ^= exchanged, set.off.block[i] ^= exchanged;
    }
    if (!cases_any(&set.on, blocks)) return zero;
    const int wrong = draft_add_two(draft, GATE_AND, pick, draft_build(draft, &set, noise));
    return draft_add_two(draft, GATE_XOR, zero, wrong);
}
