#include "cli/run/region.h"

#include "cli/print.h"
#include "life/gather.h"

static life_region whole_board(const life_run *run)
{
    return view_region(&run->metadata, view_box(&run->metadata));
}

// Zeroed if the board has no cell of the region that was asked for.
static life_region part_on_board(const life_run *run)
{
    life_metadata asked = run->metadata;
    asked.region = run->options.region;
    const cell_box part = box_overlap(view_box(&asked), view_box(&run->metadata));
    return part.rows ? view_region(&asked, part) : (life_region){0};
}

bool run_region_fit(life_run *run, halolife_error *error)
{
    run->region = run->options.region;
    if (!run->region.width || run->metadata.unbounded) return true;
    run->region = part_on_board(run);
    return run->region.width ||
           error_invalid(error,
                         "--region %s lies outside the board, which is the region %s; 0,0 is its "
                         "middle",
                         region_text(run->options.region).text, region_text(whole_board(run)).text);
}

void run_region_warn(const life_run *run)
{
    const life_region asked = run->options.region, used = run->region;
    if (!asked.width) return;
    if (used.width < asked.width || used.height < asked.height)
        print_message(run->job, "--region %s is cut down to %s, because the board is the region %s",
                      region_text(asked).text, region_text(used).text,
                      region_text(whole_board(run)).text);
    if (!part_on_board(run).width)
        print_message(run->job,
                      "warning: --region %s stays empty, as life can't leave %s in this run",
                      region_text(asked).text, region_text(whole_board(run)).text);
}
