// What the ranks of a run must have in common. Two spellings of one value agree.
#include "cli/run/options.h"

#include "base/mpi/agree.h"
#include "base/text/duration.h"

static setting_value if_given(int64_t number)
{
    return number ? agree_integer(number) : agree_text(NULL);
}

static setting_value outputs_of(const run_options *options)
{
    setting_value list = {0};
    for (int i = 0; i < options->output_count; i++)
        agree_append(&list, agree_text(options->outputs[i]));
    if (options->print_board) agree_append(&list, agree_text("-"));
    return *list.text ? list : agree_text(NULL);
}

static setting_value interval_of(const run_options *options)
{
    const int64_t time = options->checkpoint_microseconds;
    return time ? agree_text(duration_us(time).text) : if_given(options->checkpoint_every);
}

// With the defaults and a rule's grid suffix worked in. An input file may still fill in what isn't
// given, and a request that is wrong will be refused, so those stay as they are.
static input_request spelled_out(const run_options *options, char rule[RULE_NAME_SIZE])
{
    parsed_request asked;
    if (!arrange_parse_request(&options->request, &asked, &(halolife_error){HALOLIFE_OK}))
        return options->request;
    rule_name(asked.rule, rule);
    const char *boundary = asked.grid.shape == GRID_TORUS ? "torus" : "dead";
    return (input_request){
        asked.grid.rows, asked.grid.cols, asked.has_rule || !options->input ? rule : NULL,
        asked.grid.shape || !options->input ? boundary : NULL, asked.generations};
}

bool run_options_agree(MPI_Comm comm, const run_options *options, halolife_error *error)
{
    char rule[RULE_NAME_SIZE];
    const input_request request = spelled_out(options, rule);
    const shared_setting settings[] = {
        {"--dry-run", agree_flag(options->dry_run)},
        {"--ranks", if_given(options->ranks)},
        {"--input", agree_text(options->input)},
        {"--rows", if_given(request.rows)},
        {"--cols", if_given(request.cols)},
        {"--generations", agree_integer(request.generations)},
        {"--rule", agree_text(request.rule)},
        {"--boundary", agree_text(request.boundary)},
        {"--seed", agree_unsigned(options->seed)},
        {"--density", agree_real(options->density)},
        {"--halo-depth", if_given(options->halo_depth)},
        {"--max-delay", if_given(options->max_delay)},
        {"--balance", agree_text(options->balance ? "on" : "off")},
        {"--skip", agree_text(options->skip ? "on" : "off")},
        {"--stop-when-settled", agree_flag(options->stop_when_settled)},
        {"--verify", agree_flag(options->verify)},
        {"--output", outputs_of(options)},
        {"--stats", agree_text(options->stats)},
        {"--stats-every", agree_integer(options->stats_every)},
        {"--frames", agree_text(options->frames)},
        {"--frames-every", agree_integer(options->frames_every)},
        {"--region", agree_text(options->region.width ? region_text(options->region).text : NULL)},
        {"--trace", agree_text(options->trace)},
        {"--timeline", agree_text(options->timeline)},
        {"--json", agree_flag(options->json)},
        {"--checkpoint", agree_text(options->checkpoint)},
        {"--checkpoint-every", interval_of(options)},
        {"--resume", agree_flag(options->resume)},
    };
    return agree_on(comm, settings, sizeof settings / sizeof *settings, error);
}
