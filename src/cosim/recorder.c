#include "cosim/recorder.h"

#include "base/integer.h"
#include "base/mpi/wait.h"

#include <string.h>

enum { BLOCK_BYTES = 1 << 20, QUEUED_BLOCKS = 4, MOST_BLOCK_ROWS = 8192 };

// The recorded variables in the order of their assets, each asset's from `firsts[asset]` on.
typedef struct {
    const cosim_variable **variables;
    size_t *firsts, *offsets;
} recorded_order;

static bool sort_by_asset(recorded_order *order, cosim_instances *local, halolife_error *error)
{
    const cosim_system *system = local->system;
    const size_t count = system->recorded_count;
    if (!pool_fill(&local->pool, order->variables, count, error) ||
        !pool_fill(&local->pool, order->offsets, count, error) ||
        !pool_fill(&local->pool, order->firsts, system->asset_count + 1, error))
        return false;
    for (size_t i = 0; i < count; i++) order->firsts[system->recorded[i].asset]++;
    for (int i = 0; i < system->asset_count; i++) order->firsts[i + 1] += order->firsts[i];
    for (size_t i = count; i-- > 0;)
        order->variables[--order->firsts[system->recorded[i].asset]] = &system->recorded[i];
    return true;
}

static bool lay_out(cosim_recorder *recorder, cosim_instances *local, const recorded_order *order,
                    int asset, halolife_error *error)
{
    const size_t first = order->firsts[asset], count = order->firsts[asset + 1] - first;
    if (count == 0) return true;
    const cosim_system *system = local->system;
    const cosim_bundle *bundle =
        bundle_make(&local->pool, order->variables + first, count, order->offsets, error);
    if (!bundle) return false;
    int *row_bytes = &recorder->row_bytes[system->assets[asset].rank];
    for (size_t i = 0; i < count; i++)
        recorder->places[order->variables[first + i] - system->recorded] =
            *row_bytes + order->offsets[i];
    *row_bytes += (int)bundle->size;

    cosim_instance *instance = local->instance_of[asset];
    if (!instance) return true;
    if (!pool_fill(&local->pool, instance->queue, 1, error)) return false;
    *instance->queue = (sample_queue){
        bundle, .period = max64(instance->asset->step, recorder->every), .every = recorder->every};
    return true;
}

bool recorder_create(cosim_recorder *recorder, cosim_instances *local, halolife_error *error)
{
    const cosim_system *system = local->system;
    memory_pool *pool = &local->pool;
    *recorder = (cosim_recorder){local, .every = system->record_every};
    recorded_order order;
    bool ok = sort_by_asset(&order, local, error) &&
              pool_fill(pool, recorder->row_bytes, local->ranks, error) &&
              pool_fill(pool, recorder->counts, local->ranks, error) &&
              pool_fill(pool, recorder->offsets, local->ranks, error) &&
              pool_fill(pool, recorder->places, system->recorded_count, error) &&
              pool_fill(pool, recorder->values, system->recorded_count, error);
    for (int i = 0; ok && i < system->asset_count; i++)
        ok = lay_out(recorder, local, &order, i, error);
    if (!ok) return false;

    int64_t row_bytes = 0;
    for (int rank = 0; rank < local->ranks; rank++) row_bytes += recorder->row_bytes[rank];
    recorder->block_rows = min64(BLOCK_BYTES / (row_bytes + 1) + 1, MOST_BLOCK_ROWS);
    for (int i = 0; i < local->count; i++) {
        sample_queue *queue = local->instances[i].queue;
        if (!queue) continue;
        queue->slots = QUEUED_BLOCKS * recorder->block_rows;
        if (!pool_fill(pool, queue->memory, queue->slots * queue->bundle->size, error))
            return false;
    }
    if (local->rank != 0) row_bytes = recorder->row_bytes[local->rank];
    return pool_fill(pool, recorder->block, recorder->block_rows * row_bytes, error);
}

bool recorder_is_behind(const cosim_recorder *recorder, int64_t time)
{
    return recorder->rows * recorder->every <= time;
}

static void pack(const cosim_recorder *recorder, int64_t rows)
{
    const cosim_instances *local = recorder->local;
    unsigned char *place = recorder->block;
    for (const cosim_instance *instance = local->instances;
         instance < local->instances + local->count; instance++) {
        sample_queue *queue = instance->queue;
        if (!queue) continue;
        for (int64_t row = 0; row < rows; row++)
            memcpy(place + row * recorder->row_bytes[local->rank],
                   queue_slot(queue, (recorder->rows + row) * recorder->every),
                   queue->bundle->size);
        place += queue->bundle->size;
        event_raise(&queue->released, (recorder->rows + rows) * recorder->every / queue->period);
    }
}

static void gather(const cosim_recorder *recorder, int64_t rows)
{
    const cosim_instances *local = recorder->local;
    for (int rank = 0, offset = 0; rank < local->ranks; offset += recorder->counts[rank++]) {
        recorder->counts[rank] = (int)rows * recorder->row_bytes[rank];
        recorder->offsets[rank] = offset;
    }
    if (local->ranks == 1) return;
    const bool root = local->rank == 0;
    MPI_Request request;
    wait_lock_mpi();
    MPI_Igatherv(root ? MPI_IN_PLACE : recorder->block, recorder->counts[local->rank], MPI_BYTE,
                 root ? recorder->block : NULL, recorder->counts, recorder->offsets, MPI_BYTE, 0,
                 local->comm, &request);
    wait_unlock_mpi();
    wait_with_backoff(&request);
}

bool recorder_write(cosim_recorder *recorder, int64_t time, halolife_error *error)
{
    const int64_t first = recorder->rows;
    const int64_t rows = min64(time / recorder->every + 1 - first, recorder->block_rows);
    if (rows <= 0) return true;
    lane_add_until_now(recorder->lane, LANE_IDLE);
    pack(recorder, rows);
    gather(recorder, rows);
    recorder->rows += rows;
    if (!recorder->csv) return true;
    const cosim_system *system = recorder->local->system;
    for (int64_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < system->recorded_count; i++) {
            const int rank = system->assets[system->recorded[i].asset].rank;
            recorder->values[i] = recorder->block + recorder->offsets[rank] +
                                  row * recorder->row_bytes[rank] + recorder->places[i];
        }
        if (!csv_add_row(recorder->csv, system, (first + row) * recorder->every, recorder->values,
                         error))
            return false;
    }
    const bool ok = csv_flush(recorder->csv, error);
    lane_add_until_now(recorder->lane, LANE_WRITING);
    return ok;
}
