#include "analysis/verify/blocks.h"

#include "base/mpi/wait.h"
#include "kernels/reference.h"

#include <stdlib.h>
#include <string.h>

// A block has a frame of one cell, which the blocks around it keep up to date.
enum { PITCH = BLOCK_SIDE + 2, FRAMED_CELLS = PITCH * PITCH, SELF = 4, AROUND = 9 };

typedef struct cell_block cell_block;

struct cell_block {
    uint8_t cells[2][FRAMED_CELLS + 2]; // at even and at odd generations
    int64_t top, left;
    int rows, cols;             // fewer than BLOCK_SIDE at the board's far edges
    cell_block *around[AROUND]; // row by row; NULL until life has come to that side
    cell_block *next_in_bucket;
    int64_t number;
};

struct block_board {
    int64_t rows, cols;
    bool torus;
    reference_rule rules[2]; // for its even and its odd generations, which count from 0
    int64_t count, room;     // of blocks; the second is a multiple of 64
    // One allocation. Going by the blocks' numbers goes through memory in order.
    cell_block **blocks, **buckets;
    uint64_t *awake[2]; // a bit for each block, at even and at odd generations
    int64_t generation;
    bool out_of_memory;
};

double blocks_bytes(double count)
{
    return count * (sizeof(cell_block) + 6 * sizeof(cell_block *));
}

block_board *blocks_create(int64_t rows, int64_t cols, bool torus, life_rule rule,
                           int64_t generation)
{
    block_board *board = malloc(sizeof *board);
    if (board)
        *board = (block_board){rows,
                               cols,
                               torus,
                               {reference_prepare(rule_table_at(rule, generation)),
                                reference_prepare(rule_table_at(rule, generation + 1))}};
    return board;
}

void blocks_destroy(block_board *board)
{
    if (!board) return;
    for (int64_t i = 0; i < board->count; i++) free(board->blocks[i]);
    free(board->blocks);
    free(board);
}

bool blocks_are_whole(const block_board *board)
{
    return !board->out_of_memory;
}

static cell_block **bucket_of(const block_board *board, int64_t top, int64_t left)
{
    const uint64_t mixed = ((uint64_t)top << 32 | (uint64_t)left) * UINT64_C(0x9e3779b97f4a7c15);
    return &board->buckets[(mixed >> 32) * (uint64_t)board->room >> 32];
}

static void insert(block_board *board, cell_block *block)
{
    cell_block **bucket = bucket_of(board, block->top, block->left);
    block->next_in_bucket = *bucket;
    *bucket = board->blocks[block->number] = block;
}

static bool make_room(block_board *board)
{
    const block_board old = *board;
    const int64_t room = 2 * old.room + 64;
    cell_block **blocks = calloc(1, 2 * room * sizeof(cell_block *) + 2 * room / 8);
    if (!blocks) return false;
    board->room = room;
    board->blocks = blocks;
    board->buckets = blocks + room;
    for (int parity = 0; parity < 2; parity++) {
        board->awake[parity] = (uint64_t *)(board->buckets + room) + parity * room / 64;
        if (old.room) memcpy(board->awake[parity], old.awake[parity], old.room / 8);
    }
    for (int64_t i = 0; i < old.count; i++) insert(board, old.blocks[i]);
    free(old.blocks);
    return true;
}

// The block that has a cell, or NULL.
static cell_block *find(const block_board *board, int64_t row, int64_t col)
{
    const int64_t top = row - row % BLOCK_SIDE, left = col - col % BLOCK_SIDE;
    cell_block *block = board->count ? *bucket_of(board, top, left) : NULL;
    while (block && (block->top != top || block->left != left)) block = block->next_in_bucket;
    return block;
}

// NULL if memory runs out.
static cell_block *find_or_add(block_board *board, int64_t row, int64_t col)
{
    cell_block *block = find(board, row, col);
    if (block) return block;
    if (board->count < board->room || make_room(board)) block = calloc(1, sizeof *block);
    if (!block) {
        board->out_of_memory = true;
        return NULL;
    }
    block->top = row - row % BLOCK_SIDE;
    block->left = col - col % BLOCK_SIDE;
    block->rows = (int)min64(BLOCK_SIDE, board->rows - block->top);
    block->cols = (int)min64(BLOCK_SIDE, board->cols - block->left);
    block->number = board->count++;
    insert(board, block);
    return block;
}

// y and x count from the block's corner, and are -1 in its frame.
static uint8_t *cell_at(cell_block *block, int64_t generation, int64_t y, int64_t x)
{
    return &block->cells[generation % 2][(y + 1) * PITCH + x + 1];
}

// Has the generation after that one computed.
static void wake(block_board *board, cell_block *block, int64_t generation)
{
    board->awake[generation % 2][block->number / 64] |= UINT64_C(1) << block->number % 64;
}

void blocks_set(block_board *board, int64_t row, int64_t col)
{
    cell_block *block = find_or_add(board, row, col);
    if (block) *cell_at(block, 0, row - block->top, col - block->left) = 1;
}

// NULL beyond a dead border.
static cell_block *add_beside(block_board *board, const cell_block *block, int dy, int dx)
{
    const int64_t row = block->top + (dy > 0 ? block->rows : dy);
    const int64_t col = block->left + (dx > 0 ? block->cols : dx);
    if (!board->torus && (row < 0 || row == board->rows || col < 0 || col == board->cols))
        return NULL;
    return find_or_add(board, (row + board->rows) % board->rows, (col + board->cols) % board->cols);
}

// Copies a block's side or corner into the frame of the block there, and wakes that.
static inline void share_edge(block_board *board, cell_block *block, int side, int64_t generation)
{
    const int dy = side / 3 - 1, dx = side % 3 - 1;
    if (!block->around[side]) block->around[side] = add_beside(board, block, dy, dx);
    cell_block *other = block->around[side];
    if (!other) return;
    const uint8_t *edge =
        cell_at(block, generation, dy > 0 ? block->rows - 1 : 0, dx > 0 ? block->cols - 1 : 0);
    uint8_t *frame =
        cell_at(other, generation, dy < 0 ? other->rows : -dy, dx < 0 ? other->cols : -dx);
    if (dy == 0)
        for (int64_t y = block->rows; y-- > 0;) frame[y * PITCH] = edge[y * PITCH];
    else
        memcpy(frame, edge, dx == 0 ? block->cols : 1);
    wake(board, other, generation);
}

typedef uint8_t block_row __attribute__((vector_size(BLOCK_SIDE)));

static block_row read_row(const uint8_t *cells)
{
    block_row row;
    memcpy(&row, cells, sizeof row);
    return row;
}

// Which of a block's cells differ from two generations before.
typedef struct {
    block_row in_first_row, in_any_row, in_last_row;
} block_changes;

static void share_changes(block_board *board, cell_block *block, const block_changes *changes,
                          int64_t generation)
{
    const block_row rows[] = {changes->in_first_row, changes->in_any_row, changes->in_last_row};
#pragma GCC unroll 3
    for (int y = 0; y < 3; y++) {
        uint64_t halves[2];
        memcpy(halves, &rows[y], sizeof halves);
        if (!(halves[0] | halves[1])) continue;
        if (rows[y][0]) share_edge(board, block, 3 * y, generation);
        if (rows[y][block->cols - 1]) share_edge(board, block, 3 * y + 2, generation);
        if (3 * y + 1 == SELF)
            wake(board, block, generation);
        else
            share_edge(board, block, 3 * y + 1, generation);
    }
}

// Before the start, all cells count as dead.
static void share_first_cells(block_board *board, cell_block *block)
{
    block_changes changes = {read_row(cell_at(block, 0, 0, 0)),
                             .in_last_row = read_row(cell_at(block, 0, block->rows - 1, 0))};
    for (int y = 0; y < block->rows; y++) changes.in_any_row |= read_row(cell_at(block, 0, y, 0));
    share_changes(board, block, &changes, 0);
}

// All rows go through the reference as one, and what it makes of the frame between them is ignored.
static void step_block(block_board *board, cell_block *block)
{
    const int64_t now = board->generation;
    uint8_t next[BLOCK_SIDE * PITCH];
    const uint8_t *cells = cell_at(block, now, 0, 0);
    reference_prepared_row(next, cells - PITCH, cells, cells + PITCH, sizeof next,
                           &board->rules[now % 2]);

    const block_row numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const block_row own = (block_row)(numbers < (uint8_t)block->cols);
    uint8_t *earlier = cell_at(block, now + 1, 0, 0);
    block_changes changes = {{0}};
    for (int64_t at = 0, end = (int64_t)block->rows * PITCH; at < end; at += PITCH) {
        const block_row old = read_row(earlier + at), change = (old ^ read_row(next + at)) & own;
        memcpy(earlier + at, &(block_row[]){old ^ change}, sizeof old);
        if (at == 0) changes.in_first_row = change;
        changes.in_any_row |= changes.in_last_row = change;
    }
    share_changes(board, block, &changes, now + 1);
    // Generation 0 didn't evolve from the dead cells that stand for generation -1, so generation 2
    // must be computed in any case.
    if (now == 0) wake(board, block, 1);
}

// False if no block was awake.
static bool step_awake_blocks(block_board *board)
{
    bool any = false;
    for (int64_t i = 0; 64 * i < board->count; i++) {
        uint64_t awake = board->awake[board->generation % 2][i];
        if (!awake) continue;
        any = true;
        board->awake[board->generation % 2][i] = 0;
        for (; awake; awake &= awake - 1)
            step_block(board, board->blocks[64 * i + __builtin_ctzll(awake)]);
    }
    return any;
}

int64_t blocks_advance(block_board *board, int64_t generations, int64_t most_blocks)
{
    for (int64_t i = 0, count = board->count; i < count; i++)
        share_first_cells(board, board->blocks[i]);
    while (board->generation < generations) {
        if (!step_awake_blocks(board) || board->out_of_memory)
            return board->generation = generations;
        wait_poll_watchdog();
        if (++board->generation % 2 == 0 && board->count > most_blocks) break;
    }
    return board->generation;
}

bool blocks_take(block_board *board, int64_t row, int64_t col)
{
    cell_block *block = find(board, row, col);
    if (!block) return false;
    uint8_t *cell = cell_at(block, board->generation, row - block->top, col - block->left);
    const bool alive = *cell;
    *cell = 0;
    return alive;
}

bool blocks_find(const block_board *board, cell_box box, int64_t *row, int64_t *col)
{
    for (int64_t i = 0; i < board->count; i++) {
        cell_block *block = board->blocks[i];
        const int64_t bottom = min64(block->top + block->rows, box.top + box.rows);
        const int64_t right = min64(block->left + block->cols, box.left + box.cols);
        for (int64_t y = max64(block->top, box.top); y < bottom; y++)
            for (int64_t x = max64(block->left, box.left); x < right; x++) {
                if (!*cell_at(block, board->generation, y - block->top, x - block->left)) continue;
                *row = y, *col = x;
                return true;
            }
    }
    return false;
}
