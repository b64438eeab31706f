// circuit-search: looks for a rule's circuit with a given number of gates. See
// docs/internals/circuits.md.
#include "tools/circuits/anneal.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

static const char USAGE[] =
    "Usage: circuit-search [OPTION...] THREE,TWO\n"
    "Looks for a circuit for a pair of cells, with so many gates of three and of two inputs.\n"
    "  --rule RULE         default B3/S23\n"
    "  --shared THREE,TWO  both cells get the same circuit, and these gates serve them both\n"
    "  --seed N            of the first run; default 1\n"
    "  --runs N            each with the next seed; default 1000\n"
    "  --steps N           in a run; default 1000000\n"
    "  --heat N            in hundredths of a wrong bit; default 140, or 35 with --shared\n"
    "Exits with 0 if it finds one, 1 if not, and 2 on a wrong argument.\n";

typedef struct {
    life_rule rule;
    anneal_plan plan;
    bool symmetric;
    int64_t runs;
} search_request;

static _Noreturn void refuse(const char *message)
{
    fprintf(stderr, "circuit-search: %s\n", message);
    exit(2);
}

// Reads a number that ends with the character `end`, and moves past both.
static int read_number(char **text, char end, int least, int most)
{
    const char *start = *text;
    const long long number = strtoll(start, text, 10);
    if (*text > start && *(*text)++ == end && number >= least && number <= most) return (int)number;
    fprintf(stderr, "circuit-search: expected a number from %d to %d%s at '%s'\n", least, most,
            end ? " and a comma" : "", start);
    exit(2);
}

static gate_budget read_budget(char *text)
{
    const int three = read_number(&text, ',', 0, NETLIST_MAX_GATES);
    return (gate_budget){three, read_number(&text, '\0', 0, NETLIST_MAX_GATES)};
}

static void read_option(search_request *request, int option, char *text)
{
    enum { MOST = 1000000000, MOST_HEAT = 10000 };
    halolife_error error;
    switch (option) {
    case 'r':
        if (!rule_parse(text, &request->rule, &error)) refuse(error.message);
        if (!rule_is_life_like(request->rule) || rule_has_b0(request->rule))
            refuse("the search takes only Life-like rules without B0");
        break;
    case 'g': request->plan.shared = read_budget(text), request->symmetric = true; break;
    case 's': request->plan.seed = read_number(&text, '\0', 0, MOST); break;
    case 'n': request->runs = read_number(&text, '\0', 1, MOST); break;
    case 'l': request->plan.steps = read_number(&text, '\0', 1, MOST); break;
    case 't': request->plan.heat = read_number(&text, '\0', 1, MOST_HEAT); break;
    case 'h': fputs(USAGE, stdout); exit(0);
    default: exit(2); // getopt has said why
    }
}

static search_request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"rule", required_argument, NULL, 'r'},  {"shared", required_argument, NULL, 'g'},
        {"seed", required_argument, NULL, 's'},  {"runs", required_argument, NULL, 'n'},
        {"steps", required_argument, NULL, 'l'}, {"heat", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},        {0}};
    search_request request = {RULE_CONWAY, {.seed = 1, .steps = 1000000}, .runs = 1000};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        read_option(&request, option, optarg);
    if (optind + 1 != argc) refuse("give the gates, such as 12,0; see --help");

    anneal_plan *plan = &request.plan;
    plan->own = read_budget(argv[optind]);
    const int own = plan->own.three + plan->own.two;
    if (own < (request.symmetric ? 1 : 2)) refuse("each cell needs a gate of its own");
    if (own + plan->shared.three + plan->shared.two > NETLIST_MAX_GATES) refuse("too many gates");
    // A pair has about four times the cases, and so a fault makes more bits wrong.
    if (!plan->heat) plan->heat = request.symmetric ? 35 : 140;
    return request;
}

int main(int argc, char **argv)
{
    search_request request = read_request(argc, argv);
    const circuit_problem problem =
        request.symmetric ? problem_of_cell(request.rule) : problem_of_pair(request.rule);
    for (int64_t run = 0; run < request.runs; run++, request.plan.seed++) {
        netlist net;
        const int wrong = anneal(&net, &problem, request.plan);
        fprintf(stderr, "seed %" PRIu64 ": %d wrong bits\n", request.plan.seed, wrong);
        if (wrong) continue;
        netlist_print(&net, stdout);
        return 0;
    }
    return 1;
}
