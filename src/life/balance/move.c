#include "life/balance/move.h"

#include "life/balance/migrate.h"
#include "life/plan_tiles.h"

#include <assert.h>
#include <omp.h>
#include <stdlib.h>

typedef struct {
    life_strip *strip;
    uint8_t *parcels;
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
        free(each->parcels);
    }
    partition_free(&move->table);
    free(move);
}

// Even a band that shrinks must leave addresses for a change of form, since the C library keeps
// the strips for the way back mapped.
static bool has_memory(const life_board *board, const row_partition *table)
{
    const int64_t rows = range_count(partition_band(table, board->facts.rank));
    const int64_t more = rows - range_count(board_band(board));
    const backend_traits *traits = &board->traits;
    const double bytes =
        (double)rows * traits->row_bytes + board->worker_count * traits->strip_bytes;
    return board->room.spare_bytes >= 0 &&
           memory_can_take(&board->room, (double)more * traits->row_bytes,
                           bytes + plan_tiles_addresses(&board->spec, bytes));
}

static bool make_strips(life_board *board, band_move *move)
{
    for (int i = 0; i < move->count; i++) {
        worker_move *each = &move->workers[i];
        const band_worker *worker = &board->workers[i];
        const strip_backend *backend = board->backend;
        const row_range rows = partition_strip(&move->table, band_strip_number(board, i));
        halolife_error ignored;
        each->strip = backend->skips
                          ? backend->skips->create_like(worker->strip, rows, &ignored)
                          : backend->create(board->shared, rows, worker->beyond, &ignored);
        each->parcels = malloc(ship_buffer_bytes(&board->facts, &move->table));
        if (!each->strip || !each->parcels) return false;
    }
    return true;
}

band_move *move_prepare(life_board *board, const row_partition *table)
{
    band_move *move = calloc(1, sizeof *move + board->worker_count * sizeof *move->workers);
    if (move) move->count = board->worker_count;
    const bool ok = move && has_memory(board, table) && partition_copy(&move->table, table) &&
                    make_strips(board, move);
    if (error_agree(board->facts.comm, ok, &(halolife_error){HALOLIFE_OK})) return move;
    move_discard(move);
    return NULL;
}

static void fill_strip(const life_board *board, band_shipment *shipment, int index,
                       worker_move *move)
{
    life_strip *old = board->workers[index].strip, *new = move->strip;
    if (range_equal(old->rows, new->rows)) return;
    ship_rows(shipment, old, new, move->parcels);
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
    band_shipment shipment;
    ship_begin(&shipment, &board->facts, &board->partition, &move->table);
    if (count > 0) {
#pragma omp parallel num_threads(count)
        {
            assert(omp_get_num_threads() == count);
            const int index = omp_get_thread_num();
            band_worker *worker = &board->workers[index];
            worker_move *own = &move->workers[index];
            fill_strip(board, &shipment, index, own);
#pragma omp barrier // the others have read the old strip
            life_strip *spare = own->strip;
            if (!range_equal(worker->strip->rows, spare->rows)) {
                spare = worker->strip;
                worker->strip = own->strip;
            }
            spare->backend->destroy(spare);
            own->strip = NULL;
#pragma omp barrier // and given back the last of its memory
            worker->strip->backend->settle(worker->strip);
        }
    }
    const int64_t moved = count_moved(&board->partition, &move->table);
    const row_partition old = board->partition;
    board->partition = move->table;
    move->table = old;
    move_discard(move);
    board->step =
        min64(board->facts.halo_depth, partition_survey(&board->partition).thinnest_strip);
    return moved;
}
