// The public functions of a board: board.h with defaults, and with its arguments checked.
#include "base/mpi/agree.h"
#include "base/mpi/placement.h"
#include "base/mpi/ranks.h"
#include "life/board.h"

#include <halolife/life.h>
#include <inttypes.h>

// A rule that can't be read is compared as it was given, and refused afterwards.
static bool agree_on_board(MPI_Comm comm, const halolife_board_config *config, life_rule *rule,
                           halolife_error *error)
{
    char name[RULE_NAME_SIZE];
    const bool known = !config->rule || rule_parse(config->rule, rule, error);
    rule_name(*rule, name);
    const shared_setting settings[] = {
        {"what they create", agree_text("a board")},
        {"the rows", agree_integer(config->rows)},
        {"the columns", agree_integer(config->cols)},
        {"the rule", agree_text(known ? name : config->rule)},
        {"the boundary", agree_text(config->torus ? "torus" : "dead")},
    };
    return agree_on(comm, settings, sizeof settings / sizeof *settings, error) && known;
}

static life_board *create(MPI_Comm comm, const halolife_board_config *config, const char *kernel,
                          int device, halolife_error *error)
{
    board_request full = {config->rows,
                          config->cols,
                          RULE_CONWAY,
                          config->torus,
                          config->threads && !kernel ? config->threads : 1,
                          .kernel = kernel,
                          .device = device,
                          .balance = true,
                          .keeps_bands = true};
    if (!error_check_mpi(error) || !agree_on_board(comm, config, &full.rule, error)) return NULL;
    MPI_Comm node = ranks_of_node(comm);
    full.oversubscribed = placement_oversubscribed(placement_survey(node), full.threads);
    const board_plan *plan = board_make_plan(comm, node, &full, error);
    life_board *board = plan ? board_create(comm, node, plan, error) : NULL;
    if (board)
        board_clear(board);
    else
        plan_free(plan);
    ranks_free(node);
    return board;
}

halolife_board *halolife_board_create(MPI_Comm comm, const halolife_board_config *config,
                                      halolife_error *error)
{
    return create(comm, config, NULL, 0, error);
}

halolife_board *halolife_board_create_on_device(MPI_Comm comm, const halolife_board_config *config,
                                                int device, halolife_error *error)
{
    return create(comm, config, DEVICE_KERNEL, device < 0 ? DEVICE_IN_TURN : device, error);
}

void halolife_board_destroy(halolife_board *board)
{
    const board_plan *plan = board ? board_get_plan(board) : NULL;
    board_destroy(board);
    plan_free(plan);
}

void halolife_board_band(const halolife_board *board, int64_t *first, int64_t *count)
{
    const row_range band = board_band(board);
    *first = band.first;
    *count = range_count(band);
}

static bool in_band(const life_board *board, int64_t first, int64_t count, halolife_error *error)
{
    const row_range band = board_band(board);
    return (first >= band.first && count >= 0 && count <= band.end - first) ||
           error_invalid(error,
                         "%" PRId64 " rows from row %" PRId64
                         " aren't within the band of rank %d, which has %" PRId64
                         " from row %" PRId64,
                         count, first, board_get_plan(board)->rank, range_count(band), band.first);
}

bool halolife_board_set_rows(halolife_board *board, int64_t first, int64_t count,
                             const uint8_t *rows, halolife_error *error)
{
    if (!in_band(board, first, count, error)) return false;
    board_set_rows(board, first, count, rows);
    return board_check_band(board, error);
}

bool halolife_board_get_rows(const halolife_board *board, int64_t first, int64_t count,
                             uint8_t *rows, halolife_error *error)
{
    if (!in_band(board, first, count, error)) return false;
    board_get_rows(board, first, count, rows);
    return board_check_band(board, error);
}

bool halolife_board_advance(halolife_board *board, int64_t generations, halolife_error *error)
{
    const shared_setting asked = {"the generations to advance", agree_integer(generations)};
    if (!agree_on(board_comm(board), &asked, 1, error)) return false;
    const int64_t most = BOARD_MAX_GENERATION - board_generation(board);
    if (generations < 0 || generations > most)
        return error_invalid(error,
                             "this board can advance by 0 to %" PRId64 " generations, not %" PRId64,
                             most, generations);
    // The balance assumes that as many generations will follow as have been computed so far.
    return board_advance(board, &(board_epoch){generations, .later = board_generation(board)},
                         error);
}

bool halolife_board_set_balance(halolife_board *board, bool on, halolife_error *error)
{
    const shared_setting asked = {"the balance", agree_flag(on)};
    if (!agree_on(board_comm(board), &asked, 1, error)) return false;
    board_set_balance(board, on);
    return true;
}

int64_t halolife_board_population(const halolife_board *board)
{
    const int64_t population = board_population(board);
    return board_check(board, &(halolife_error){HALOLIFE_OK}) ? population : -1;
}

uint64_t halolife_board_digest(const halolife_board *board)
{
    const uint64_t digest = board_digest(board);
    return board_check(board, &(halolife_error){HALOLIFE_OK}) ? digest : 0;
}
