#include "life/engine.h"

#include "base/mpi/ranks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    // Deep enough that memory and a message's latency are a small part of a sweep.
    USUAL_DEPTH = 32,
    SHALLOW_DEPTH = 8,
    // A strip redoes about one row of its neighbours' for each row of depth.
    ROWS_PER_DEPTH = 16,
    // Beside a device, the CPUs' strips matter little.
    ROWS_PER_DEPTH_BESIDE_DEVICES = 4,
    // A device redoes four, and each of its sweeps also goes through the host.
    DEVICE_DEPTH = 128,
    DEVICE_ROWS_PER_DEPTH = 64,
    DEVICE_SPARE_BYTES = 16000000, // beyond 2.2 bits a cell
    // The minimum across ranks takes a few sweeps to go round, and no strip should wait for it.
    DELAY_IN_DEPTHS = 64,
    NARROW_COLS = 512,
};

// What the choices depend on.
typedef struct {
    const board_request *request;
    const strip_backend *backend;
    const device_choice *device; // of this rank, or NULL
    bool job_has_devices;
    partition_shape shape;
    int64_t rows; // of this rank
    int strips;   // likewise
    bool alone;   // as in backend_spec
    bool skips;   // as in board_facts
    tile_use tiles;
} board_draft;

static backend_spec spec_for(const board_draft *draft, const life_kernel *kernel, int64_t depth)
{
    const board_request *request = draft->request;
    return (backend_spec){request->cols,
                          request->rule,
                          request->torus,
                          depth,
                          kernel,
                          draft->strips,
                          draft->device,
                          draft->alone,
                          request->owns_stderr,
                          request->every_cell,
                          draft->tiles,
                          request->pattern_tiles > 0};
}

static backend_traits traits_for(const board_draft *draft, const life_kernel *kernel, int64_t depth)
{
    const backend_spec spec = spec_for(draft, kernel, depth);
    return draft->backend->traits(&spec);
}

double engine_host_bytes(const backend_spec *spec, const backend_traits *traits, int64_t rows)
{
    // Tiles touch a worker's plain row only where there is life.
    const int64_t plain = spec->tiles == TILES_ONLY ? 0 : backend_plain_edge_bytes(spec->cols);
    const double buffers = (double)(halo_buffer_bytes(spec->depth, traits) + plain);
    return (double)rows * traits->row_bytes + spec->strips * (traits->strip_bytes + buffers) +
           traits->rank_bytes;
}

// In the memory that holds the cells.
static double band_bytes(const board_draft *draft, const life_kernel *kernel, int64_t depth)
{
    const backend_spec spec = spec_for(draft, kernel, depth);
    const backend_traits traits = draft->backend->traits(&spec);
    return draft->device ? (double)draft->rows * traits.device.row_bytes + traits.device.fixed_bytes
                         : engine_host_bytes(&spec, &traits, draft->rows);
}

static double memory_bound(const board_draft *draft)
{
    const double rows = (double)draft->rows;
    const int64_t cols = draft->request->cols;
    return draft->device ? 2.2 / 8 * rows * (double)cols + DEVICE_SPARE_BYTES
                         : rows * engine_row_bound(cols) + ENGINE_SPARE_BYTES;
}

// Where even `least` is over the memory bound, a few percent more are not worth a slower run.
static bool is_frugal(const board_draft *draft, double bytes, double least)
{
    const double allowed = memory_bound(draft);
    return draft->strips == 0 || bytes <= (least <= allowed ? allowed : 1.1 * least);
}

// The fastest that this rank has, or a narrower one where wide vectors would be mostly padding.
static const life_kernel *choose_kernel(const board_draft *draft)
{
    const double least = band_bytes(draft, &kernel_portable, 1);
    for (int i = 0; i < KERNEL_KINDS; i++) {
        const life_kernel *kernel = kernel_find(kernel_name(i));
        if (kernel && is_frugal(draft, band_bytes(draft, kernel, 1), least)) return kernel;
    }
    return &kernel_portable;
}

static bool names_kernel(const board_request *request)
{
    return request->kernel && strcmp(request->kernel, "auto") != 0;
}

// NULL for a device, and for a name that won't do.
static const life_kernel *kernel_for(const board_draft *draft)
{
    return names_kernel(draft->request) ? kernel_find(draft->request->kernel)
                                        : choose_kernel(draft);
}

static bool refuse_kernel(const char *name, int rank, halolife_error *error)
{
    char names[BOARD_KERNELS * 16] = "auto";
    for (int i = 0; i < BOARD_KERNELS; i++) {
        if (strcmp(name, board_kernel_name(i)) == 0)
            return error_invalid(
                error,
                "the CPU of rank %d can't run the %s kernel; 'halolife info' lists those it can",
                rank, name);
        sprintf(strchr(names, '\0'), i + 1 < BOARD_KERNELS ? ", %s" : " or %s",
                board_kernel_name(i));
    }
    return error_invalid(error, "unknown kernel '%s'; use %s", name, names);
}

// Beside devices, the thickest strip is not a CPU's.
static double nominal_pace(const board_draft *draft, const life_kernel *kernel)
{
    const int64_t rows = draft->job_has_devices
                             ? max64(1, divide_up(draft->rows, max64(draft->strips, 1)))
                             : draft->shape.thickest_strip;
    return traits_for(draft, kernel, 1).rows_per_second / (double)rows;
}

// Thin strips still need some depth, since their time goes into waiting and not into rows.
static int64_t usual_depth(const board_draft *draft)
{
    if (draft->device)
        return min64(DEVICE_DEPTH, max64(draft->rows / DEVICE_ROWS_PER_DEPTH, USUAL_DEPTH));
    const int64_t rows = draft->job_has_devices ? ROWS_PER_DEPTH_BESIDE_DEVICES : ROWS_PER_DEPTH;
    return min64(USUAL_DEPTH, max64(draft->shape.thinnest_strip / rows, SHALLOW_DEPTH));
}

// Tiles sleep only through an even number of generations, so they need a depth of 2 at least.
static int64_t choose_depth(const board_draft *draft, const life_kernel *kernel)
{
    const board_request *request = draft->request;
    int64_t depth = min64(usual_depth(draft), draft->shape.thinnest_strip);
    depth = min64(depth, halo_most_depth(request->cols));
    if (request->max_delay) depth = min64(depth, request->max_delay);
    const int64_t least_depth = draft->tiles == TILES_NEVER       ? 1
                                : engine_is_mostly_empty(request) ? SHALLOW_DEPTH
                                                                  : 2;
    const double least = band_bytes(draft, kernel, 1);
    while (depth > least_depth && !is_frugal(draft, band_bytes(draft, kernel, depth), least))
        depth--;
    if (draft->job_has_devices && depth > ENGINE_DEVICE_DEPTHS)
        depth -= depth % ENGINE_DEVICE_DEPTHS;
    return draft->skips && depth > 1 ? depth - depth % 2 : depth;
}

// A draft comes without tiles. It gets them unless a board full of them would break the memory
// bound even at a shallow depth, as in strips that are thin and very wide. The bound doesn't hold
// for narrow boards, where tiles take at most 11 bytes more for each row.
static void allow_tiles(board_draft *draft, const life_kernel *kernel)
{
    const board_request *request = draft->request;
    if (!tiles_can_cover(request->torus, request->cols)) return;
    const int64_t asked = request->halo_depth;
    const int64_t depth = min64(asked ? asked : SHALLOW_DEPTH, draft->shape.thinnest_strip);
    const double dense = band_bytes(draft, kernel, depth), allowed = memory_bound(draft);
    draft->tiles = TILES_AT_WILL;
    if (request->cols >= NARROW_COLS && !engine_is_mostly_empty(request) &&
        band_bytes(draft, kernel, depth) > (dense <= allowed ? allowed : 1.25 * dense))
        draft->tiles = TILES_NEVER;
}

static board_draft blank_draft(const life_board *board, const board_request *request)
{
    const board_facts *facts = &board->facts;
    return (board_draft){request,
                         board->backend,
                         facts->on_device ? &facts->device : NULL,
                         facts->devices > 0,
                         .skips = facts->skips,
                         .tiles = board->tiles == TILES_ONLY ? TILES_ONLY : TILES_NEVER};
}

static board_draft draft_for(const life_board *board, const board_request *request, int rank)
{
    board_draft draft = blank_draft(board, request);
    draft.shape = partition_survey(&board->partition);
    draft.rows = range_count(partition_band(&board->partition, rank));
    draft.strips = partition_strips_in(&board->partition, rank);
    draft.alone = board->partition.strips == 1 && !request->torus;
    return draft;
}

// A smaller strip's sweep is over in the few microseconds that its exchange of halos takes. A row
// costs a vector at least.
int64_t board_useful_threads(int64_t rows, int64_t cols)
{
    const int64_t least_cells = 1 << 16;
    return max64(1, min64(rows / SHALLOW_DEPTH, rows * max64(cols, NARROW_COLS) / least_cells));
}

double engine_guess_speed(const life_board *board, const board_request *request)
{
    const board_draft draft = blank_draft(board, request);
    const life_kernel *kernel = kernel_for(&draft);
    return traits_for(&draft, kernel ? kernel : &kernel_portable, 1).rows_per_second;
}

// Each rank has its own kernel, but all have one depth.
bool engine_choose(life_board *board, const board_request *request, halolife_error *error)
{
    board_facts *facts = &board->facts;
    board_draft draft = draft_for(board, request, facts->rank);
    const life_kernel *kernel = kernel_for(&draft);
    if (!error_agree(facts->comm,
                     kernel || draft.device || refuse_kernel(request->kernel, facts->rank, error),
                     error))
        return false;
    facts->kernel = kernel ? kernel->name : DEVICE_KERNEL;
    const bool tries_tiles = board->tiles == TILES_AT_WILL && !draft.device;
    if (tries_tiles) allow_tiles(&draft, kernel);

    const int64_t own = request->halo_depth ? request->halo_depth : choose_depth(&draft, kernel);
    double least[] = {nominal_pace(&draft, kernel), (double)own};
    if (request->planned_ranks && !request->halo_depth) {
        // Planned bands come in two sizes, of which this rank has the larger and the last the
        // other.
        board_draft last = draft_for(board, request, request->planned_ranks - 1);
        const life_kernel *its = kernel_for(&last);
        if (tries_tiles) allow_tiles(&last, its);
        least[1] = fmin(least[1], (double)choose_depth(&last, its));
    }
    ranks_reduce(facts->comm, least, 2, MPI_DOUBLE, MPI_MIN);
    facts->nominal_pace = least[0];
    const int64_t deepest = min64(BOARD_MAX_HALO_DEPTH, halo_most_depth(request->cols));
    const int64_t depth = min64((int64_t)least[1], min64(draft.shape.thinnest_strip, deepest));
    board->step = facts->halo_depth = depth;
    facts->max_delay = request->max_delay ? request->max_delay : DELAY_IN_DEPTHS * depth;
    board->spec = spec_for(&draft, kernel, depth);
    board->traits = board->backend->traits(&board->spec);
    facts->seam_cols = board->traits.seam_cols;
    return facts->max_delay >= depth ||
           error_invalid(error,
                         "a max delay of %" PRId64
                         " would deadlock strips that step by a halo depth of %" PRId64
                         "; the smallest that works is %" PRId64,
                         facts->max_delay, depth, depth);
}
