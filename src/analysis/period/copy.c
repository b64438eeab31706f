#include "analysis/period/copy.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "base/os/pages.h"

#include <stdlib.h>
#include <string.h>

enum { MESSAGE_WORDS = 1 << 15, ROWS_PER_POLL = 1024 };

static bool agree_on_memory(const band_copy *copy, bool ok, halolife_error *error)
{
    return error_agree(board_comm(copy->board),
                       (ok && !copy->runs.out_of_memory && !copy->row.out_of_memory) ||
                           error_failed(error, "out of memory for the copy of the board that "
                                               "--stop-when-settled compares with"),
                       error);
}

bool copy_init(band_copy *copy, const life_board *board, halolife_error *error)
{
    const board_plan *plan = board_get_plan(board);
    *copy = (band_copy){board, .band_starts = calloc(plan->ranks + 1U, sizeof(int64_t)),
                        .plain = malloc(plan->row_bytes + sizeof(uint64_t))};
    return agree_on_memory(copy, copy->band_starts && copy->plain, error);
}

void copy_free(band_copy *copy)
{
    free(copy->runs.words);
    free(copy->row.words);
    free(copy->band_starts);
    free(copy->plain);
}

static int64_t band_start(const life_board *board, int rank)
{
    const row_partition *table = board_partition(board);
    return table->first_row[table->first_strip[rank]];
}

static void note_bands(band_copy *copy)
{
    for (int rank = 0; rank <= board_get_plan(copy->board)->ranks; rank++)
        copy->band_starts[rank] = band_start(copy->board, rank);
    copy->witness_count = 0;
}

static bool background_of(const life_board *board)
{
    return rule_background_is_alive(board_get_plan(board)->rule, board_generation(board));
}

bool copy_take(band_copy *copy, halolife_error *error)
{
    copy->background = background_of(copy->board);
    free(copy->runs.words);
    copy->runs = (word_runs){0};
    const row_range band = board_band(copy->board);
    for (int64_t row = band.first; (row = board_next_live_row(copy->board, row)) < band.end;
         row++) {
        runs_append_row(&copy->runs, copy->board, row, copy->plain);
        if (row % ROWS_PER_POLL == 0) wait_poll_watchdog();
    }
    note_bands(copy);
    return agree_on_memory(copy, true, error);
}

// Hands the runs of some rows from one rank to another, or to itself. A receiver that has run out
// of memory still takes them, so that the sender can go on.
static void hand_over(MPI_Comm comm, int rank, int from, int to, uint64_t *words, int64_t count,
                      word_runs *kept)
{
    if (from != to && rank == from) ranks_send(comm, &count, sizeof count, to, BOARD_COPY_TAG);
    if (from != to && rank == to) ranks_receive(comm, &count, sizeof count, from, BOARD_COPY_TAG);
    for (int64_t done = 0, part; done < count; done += part) {
        part = min64(count - done, MESSAGE_WORDS);
        const int bytes = (int)(part * sizeof *words);
        if (rank == to && !runs_make_room(kept, part)) kept->count = 0;
        if (from == to)
            memcpy(kept->words + kept->count, words + done, bytes);
        else if (rank == from)
            ranks_send(comm, words + done, bytes, to, BOARD_COPY_TAG);
        else
            ranks_receive(comm, kept->words + kept->count, bytes, from, BOARD_COPY_TAG);
        if (rank == from) pages_drop(words + done, words + done + part);
        if (rank == to) kept->count += part;
    }
}

// All ranks go down the board, so the first rows that are still to go have both their ranks ready.
static bool follow_moves(band_copy *copy, halolife_error *error)
{
    const board_plan *plan = board_get_plan(copy->board);
    bool moved = false;
    for (int rank = 0; rank < plan->ranks; rank++)
        moved |= copy->band_starts[rank] != band_start(copy->board, rank);
    if (!moved) return true;
    word_runs kept = {0};
    if (!agree_on_memory(copy, runs_make_room(&kept, MESSAGE_WORDS), error)) {
        free(kept.words);
        return false;
    }
    int64_t at = 0;
    for (int64_t row = 0, from = 0, to = 0; row < plan->rows;) {
        while (copy->band_starts[from + 1] <= row) from++;
        while (band_start(copy->board, (int)to + 1) <= row) to++;
        row = min64(copy->band_starts[from + 1], band_start(copy->board, (int)to + 1));
        const int64_t end = from == plan->rank ? runs_skip_to(&copy->runs, at, row) : at;
        if (from == plan->rank || to == plan->rank)
            hand_over(board_comm(copy->board), plan->rank, (int)from, (int)to,
                      end > at ? copy->runs.words + at : NULL, end - at, &kept);
        at = end;
    }
    free(copy->runs.words);
    copy->runs = kept;
    note_bands(copy);
    return agree_on_memory(copy, true, error);
}

// Leaves the row as it is now in `copy->row`.
static bool differs(band_copy *copy, struct copy_witness place)
{
    copy->row.count = 0;
    runs_append_row(&copy->row, copy->board, place.row, copy->plain);
    const int64_t count = runs_skip_to(&copy->runs, place.at, place.row + 1) - place.at;
    return count != copy->row.count ||
           (count &&
            memcmp(copy->runs.words + place.at, copy->row.words, count * sizeof(uint64_t)) != 0);
}

static void put_first(band_copy *copy, int place, struct copy_witness witness)
{
    memmove(copy->witnesses + 1, copy->witnesses, place * sizeof witness);
    copy->witnesses[0] = witness;
}

static bool a_witness_differs(band_copy *copy)
{
    for (int i = 0; i < copy->witness_count; i++)
        if (differs(copy, copy->witnesses[i])) {
            put_first(copy, i, copy->witnesses[i]);
            return true;
        }
    return false;
}

// A row that a glider passes through soon equals the copy again, but the row that it was in at the
// time of the copy does not. That one makes the better witness, so the search prefers a row that
// has lost cells.
static bool any_row_differs(band_copy *copy)
{
    const row_range band = board_band(copy->board);
    struct copy_witness found = {-1}, place = {band.first, 0};
    for (;; place.row++) {
        place.at = runs_skip_to(&copy->runs, place.at, place.row);
        place.row =
            min64(board_next_live_row(copy->board, place.row), runs_row_at(&copy->runs, place.at));
        if (place.row == band.end) break;
        if (place.row % ROWS_PER_POLL == 0) wait_poll_watchdog();
        if (!differs(copy, place)) continue;
        found = place;
        if (runs_count_alive(&copy->runs, place.at, place.row) >
            runs_count_alive(&copy->row, 0, place.row))
            break;
    }
    if (found.row < 0) return false;
    if (copy->witness_count < COPY_WITNESSES) copy->witness_count++;
    put_first(copy, copy->witness_count - 1, found);
    return true;
}

// Against the other background, the same cells are stored as their opposite. Only a torus has an
// end to those.
static bool is_opposite(band_copy *copy)
{
    const board_plan *plan = board_get_plan(copy->board);
    const row_range band = board_band(copy->board);
    if (!plan->torus) return false;
    for (int64_t row = band.first, at = 0; row < band.end; row++) {
        if (row % ROWS_PER_POLL == 0) wait_poll_watchdog();
        copy->row.count = 0;
        runs_append_row(&copy->row, copy->board, row, copy->plain);
        at = runs_skip_to(&copy->runs, at, row);
        const int64_t alive =
            runs_count_alive(&copy->runs, at, row) + runs_count_alive(&copy->row, 0, row);
        if (alive != plan->cols || runs_overlap(&copy->runs, at, &copy->row, row)) return false;
    }
    return true;
}

bool copy_compare(band_copy *copy, bool *same, halolife_error *error)
{
    if (!follow_moves(copy, error)) return false;
    MPI_Comm comm = board_comm(copy->board);
    const bool flipped = background_of(copy->board) != copy->background;
    int differ = flipped ? !is_opposite(copy) : a_witness_differs(copy);
    ranks_reduce(comm, &differ, 1, MPI_INT, MPI_MAX);
    if (!differ && !flipped) {
        differ = any_row_differs(copy);
        ranks_reduce(comm, &differ, 1, MPI_INT, MPI_MAX);
    }
    *same = !differ;
    return agree_on_memory(copy, true, error);
}
