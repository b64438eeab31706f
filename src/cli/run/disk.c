#include "cli/run/disk.h"

#include "base/text/number.h"
#include "cli/print.h"
#include "files/disk.h"
#include "io/checkpoint.h"
#include "io/output.h"

#include <math.h>
#include <string.h>

enum { HEADER_BYTES = 16000 }; // what a file may take however few cells it shows

static const char rle_advice[] = "; an .rle or .rle.gz takes room for the live cells alone";

static double snapshot_bytes(const life_run *run)
{
    return (double)run->metadata.rows * (double)divide_up(run->metadata.cols, 8);
}

static double shown_cells(const life_metadata *metadata)
{
    const cell_box view = view_box(metadata);
    return (double)view.rows * (double)view.cols;
}

// What a run's files take on one disk, beyond what they take there now.
typedef struct {
    disk_space disk;
    double bytes, peak_bytes;
} disk_need;

// The old file goes only once the new one is whole.
static void add_file(disk_need *need, const char *path, double bytes, double old_bytes)
{
    if (bytes == 0 || disk_of_file(path).device != need->disk.device) return;
    bytes = need->disk.block_bytes * ceil(bytes / need->disk.block_bytes);
    need->peak_bytes = fmax(need->peak_bytes, need->bytes + bytes);
    need->bytes += bytes - old_bytes;
}

static bool saves_rle(const run_options *options)
{
    return options->checkpoint && checkpoint_format_for(options->checkpoint) == CHECKPOINT_RLE;
}

// The size of text depends on the cells to come, so it counts as `text_bytes`.
static disk_need need_for_board(const life_run *run, disk_space disk, double text_bytes)
{
    const run_options *options = &run->options;
    disk_need need = {disk};
    if (options->checkpoint && !(run->resumed && run->first_generation == run->last_generation)) {
        const double bytes = saves_rle(options) ? text_bytes : snapshot_bytes(run);
        add_file(&need, options->checkpoint, bytes, disk_file_bytes(options->checkpoint));
        if (options->checkpoint_microseconds ||
            (options->checkpoint_every && options->checkpoint_every < options->request.generations))
            add_file(&need, options->checkpoint, bytes, bytes);
    }
    const life_metadata shown = run_output_metadata(run);
    // However many cells are alive elsewhere, a region takes a character and a line end for each.
    if (shown.region.width) text_bytes = fmin(text_bytes, 2 * shown_cells(&shown) + HEADER_BYTES);
    for (int i = 0; i < options->output_count; i++) {
        const char *path = options->outputs[i];
        // A picture is as large as a frame, however many cells it shows.
        const double picture_bytes = output_bytes(path, &shown);
        const double bytes = output_is_snapshot(path) ? snapshot_bytes(run)
                             : picture_bytes > 0      ? fmin(text_bytes, picture_bytes / 4)
                                                      : text_bytes;
        add_file(&need, path, bytes, disk_file_bytes(path));
    }
    return need;
}

static bool check_snapshot(const life_run *run, const char *path, halolife_error *error)
{
    const disk_need need = need_for_board(run, disk_of_file(path), 0);
    if (need.peak_bytes <= need.disk.free_bytes) return true;
    const double bytes = snapshot_bytes(run);
    char more[128] = "";
    if (need.peak_bytes >= 2 * bytes)
        snprintf(more, sizeof more, "; with its other snapshots and copies the run needs %s",
                 number_of_bytes(need.peak_bytes).text);
    return error_invalid(
        error, "%s would take %s, a bit for every cell%s, and its disk has %s free%s", path,
        number_of_bytes(bytes).text, more, number_of_bytes(need.disk.free_bytes).text,
        run->sparse || run->metadata.unbounded ? rle_advice : "");
}

bool run_disk_check(const life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    const bool looks = run->job->rank == 0;
    bool ok = !looks || !options->checkpoint || saves_rle(options) ||
              check_snapshot(run, options->checkpoint, error);
    for (int i = 0; ok && looks && i < options->output_count; i++)
        ok = !output_is_snapshot(options->outputs[i]) ||
             check_snapshot(run, options->outputs[i], error);
    return error_agree(run->job->comm, ok, error);
}

enum { STATS, FRAMES, TRACE, RECORDS };
enum { BYTES_PER_LIVE_CELL = 5 }; // of RLE, with room to grow: a settled soup takes 3

typedef struct {
    const char *path; // NULL unless it is kept
    double bytes;
    disk_space disk;
} record_need;

static void find_records(const life_run *run, record_kinds kept, record_need records[RECORDS])
{
    const run_options *options = &run->options;
    memset(records, 0, RECORDS * sizeof *records);
    if (kept.stats) records[STATS] = (record_need){options->stats, 0, disk_of_file(options->stats)};
    if (kept.frames)
        records[FRAMES] = (record_need){options->frames, 0, disk_of_directory(options->frames)};
    if (kept.trace)
        records[TRACE] = (record_need){options->trace, 0, disk_of_directory(options->trace)};
}

// Of all records on the disk of one.
static double bytes_beside(const record_need records[RECORDS], int kind)
{
    double bytes = 0;
    for (int i = 0; i < RECORDS; i++)
        if (records[i].path && records[i].disk.device == records[kind].disk.device)
            bytes += records[i].bytes;
    return bytes;
}

// A row of CSV has a digit and a separator for each column at least, and a file takes a block.
static void warn_of_records(const life_run *run)
{
    const run_options *options = &run->options;
    const double generations = (double)(run->last_generation - run->first_generation);
    record_need records[RECORDS];
    find_records(run, (record_kinds){options->stats, options->frames, options->trace}, records);
    const double digits = fmax(1, floor(log10((double)run->last_generation + 1)));
    records[STATS].bytes = (digits + 3) * generations / (double)options->stats_every;
    records[FRAMES].bytes =
        records[FRAMES].disk.block_bytes * generations / (double)options->frames_every;
    records[TRACE].bytes = (2 * digits + 6) * generations / (double)run->plan->halo_depth;
    for (int i = 0; i < RECORDS; i++) {
        const disk_space disk = records[i].disk;
        if (!records[i].path) continue;
        const double bytes = bytes_beside(records, i) + need_for_board(run, disk, 0).peak_bytes;
        if (bytes <= disk.free_bytes) continue;
        print_message(run->job,
                      "warning: by its last generation the run would take at least %s on the disk "
                      "of %s, which has %s free",
                      number_of_bytes(bytes).text, records[i].path,
                      number_of_bytes(disk.free_bytes).text);
        return;
    }
}

void run_disk_warn(const life_run *run)
{
    const run_options *options = &run->options;
    if (run->job->rank != 0) return;
    if (!options->stop_when_settled) warn_of_records(run);
    const double large_bytes = 1e9;
    if (run->sparse && options->checkpoint && !saves_rle(options) &&
        snapshot_bytes(run) > large_bytes)
        print_message(run->job, "warning: %s takes %s, a bit for every cell%s", options->checkpoint,
                      number_of_bytes(snapshot_bytes(run)).text, rle_advice);
}

static bool check_epoch(life_run *run, halolife_error *error)
{
    const double most_row_bytes = 64;
    const board_epoch *epoch = &run->epoch;
    const double steps = (double)divide_up(epoch->generations, run->plan->halo_depth);
    record_need records[RECORDS];
    find_records(run, run->records.keeps, records);
    records[STATS].bytes = most_row_bytes / 2 * (double)board_counts_in(epoch);
    // A frame takes at most a byte for a block of cells, and no more than two bits for a cell.
    const life_metadata frame = run_frame_metadata(run);
    records[FRAMES].bytes =
        fmin(output_bytes("frame.png", &frame) / 4, shown_cells(&frame) / 4 + HEADER_BYTES);
    records[TRACE].bytes = board_partition(run->board)->strips *
                           (most_row_bytes * steps + records[TRACE].disk.block_bytes);
    const double text_bytes =
        fmax(1 + BYTES_PER_LIVE_CELL * (double)run->records.population,
             saves_rle(&run->options) ? 2 * disk_file_bytes(run->options.checkpoint) : 0);
    for (int i = 0; i < RECORDS; i++)
        run->records.most_bytes += records[i].path ? records[i].bytes : 0;
    for (int i = 0; i < RECORDS; i++) {
        if (!records[i].path) continue;
        const disk_space disk = records[i].disk;
        const double kept = need_for_board(run, disk, text_bytes).peak_bytes;
        const double next = bytes_beside(records, i) + disk.block_bytes;
        if (kept == 0 || kept + next <= disk.free_bytes) continue;
        // If the snapshots don't fit anyway, dropping the records would save nothing. RLE that
        // doesn't fit now may shrink with the population, so the records then go on while they stay
        // small.
        if (need_for_board(run, disk, 0).peak_bytes > disk.free_bytes ||
            (kept > disk.free_bytes && run->records.most_bytes < disk.free_bytes / 4))
            continue;
        return error_failed(error,
                            "can't write %s: it may take another %s, its disk has %s free, and the "
                            "run needs about %s to save its board",
                            records[i].path, number_of_bytes(next).text,
                            number_of_bytes(disk.free_bytes).text, number_of_bytes(kept).text);
    }
    return true;
}

static bool writes_text(const run_options *options)
{
    bool any = saves_rle(options);
    for (int i = 0; i < options->output_count; i++) any |= !output_is_snapshot(options->outputs[i]);
    return any;
}

bool run_disk_check_epoch(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    run_records *records = &run->records;
    if (!(records->keeps.stats || records->keeps.frames || records->keeps.trace) ||
        !(options->checkpoint || options->output_count))
        return true;
    // A count visits every tile, so there is one only each time that the run is an eighth older.
    const int64_t age = run_generation(run) - run->first_generation;
    if (writes_text(options) && age >= records->next_count) {
        records->population = board_count_stored(run->board);
        records->next_count = age + age / 8 + run->plan->halo_depth;
    }
    return error_agree(run->job->comm, run->job->rank != 0 || check_epoch(run, error), error);
}
