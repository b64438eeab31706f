#include "life/balance/move.h"

#include "life/balance/migrate.h"
#include "life/plan/fit.h"

#include <assert.h>
#include <omp.h>
#include <stdlib.h>

typedef struct {
    life_strip *strip;
    uint8_t *buffer;
} worker_move;

struct band_move {
    row_partition table;
    int count;
    worker_move workers[];
};

void move_discard(band_move *move)
{
    if (!move) return;
    for (worker_move *each = move->workers; each < move->workers + move->count; each++) {
        if (each->strip) each->strip->backend->destroy(each->strip);
        free(each->buffer);
    }
    partition_free(&move->table);
    free(move);
}

// Even a band that shrinks must leave addresses for a change of back end, since a board that
// keeps its bands has the strips for the way back mapped.
static bool has_memory(const life_board *board, const row_partition *table)
{
    const int64_t rows = range_count(partition_band(table, board->plan->rank));
    const int64_t more = rows - range_count(board_band(board));
    const backend_traits *traits = &board->plan->traits;
    const double bytes =
        (double)rows * traits->row_bytes + board->worker_count * traits->strip_bytes;
    return board->plan->room.spare_bytes >= 0 &&
           memory_can_take(&board->plan->room, (double)more * traits->row_bytes,
                           bytes + fit_more_addresses(&board->plan->spec, traits, bytes));
}

static bool make_strips(life_board *board, band_move *move)
{
    for (int i = 0; i < move->count; i++) {
        worker_move *each = &move->workers[i];
        const row_range rows = partition_strip(&move->table, band_strip_number(board, i));
        each->strip = board->plan->backend->create(board->shared, rows, board->workers[i].strip);
        each->buffer = malloc(migrate_buffer_bytes(board->plan, &move->table));
        if (!each->strip || !each->buffer) return false;
    }
    return true;
}

band_move *move_prepare(life_board *board, const row_partition *table)
{
    band_move *move = calloc(1, sizeof *move + board->worker_count * sizeof *move->workers);
    if (move) move->count = board->worker_count;
    const bool ok = move && has_memory(board, table) && partition_copy(&move->table, table) &&
                    make_strips(board, move);
    if (error_agree(board->comm, ok, &(halolife_error){HALOLIFE_OK})) return move;
    move_discard(move);
    return NULL;
}

static void fill_strip(const life_board *board, band_migration *migration, int index,
                       worker_move *move)
{
    life_strip *old = board->workers[index].strip, *new = move->strip;
    if (range_equal(old->rows, new->rows)) return;
    migrate_rows(migration, old, new, move->buffer);
    for (int i = 0; i < board->worker_count; i++) {
        life_strip *from = board->workers[i].strip;
        const row_range rows = range_overlap(from->rows, new->rows);
        if (from == old || range_count(rows)) new->backend->adopt_rows(new, from, rows);
    }
}

static int64_t count_moved(const row_partition *from, const row_partition *to)
{
    int64_t rows = from->first_row[from->strips];
    for (int strip = 0; strip < from->strips; strip++)
        rows -=
            range_count(range_overlap(partition_strip(from, strip), partition_strip(to, strip)));
    return rows;
}

int64_t move_carry_out(life_board *board, band_move *move)
{
    const int count = board->worker_count;
    band_migration migration;
    migrate_begin(&migration, board, &board->partition, &move->table);
    if (count > 0) {
#pragma omp parallel num_threads(count)
        {
            assert(omp_get_num_threads() == count);
            const int index = omp_get_thread_num();
            band_worker *worker = &board->workers[index];
            worker_move *own = &move->workers[index];
            fill_strip(board, &migration, index, own);
#pragma omp barrier // the others have read the old strip
            life_strip *spare = own->strip;
            if (!range_equal(worker->strip->rows, spare->rows)) {
                spare = worker->strip;
                worker->strip = own->strip;
            }
            spare->backend->destroy(spare);
            own->strip = NULL;
#pragma omp barrier // and given back the last of its memory
            worker->strip->backend->prepare(worker->strip);
            halo_reset(&worker->halos);
        }
    }
    const int64_t moved = count_moved(&board->partition, &move->table);
    const row_partition old = board->partition;
    board->partition = move->table;
    move->table = old;
    move_discard(move);
    board->step =
        min64(board->plan->halo_depth, partition_survey(&board->partition).thinnest_strip);
    return moved;
}
