// Golly's macrocell format: a quadtree whose equal squares are stored once.
#include "base/integer.h"
#include "base/text/scan.h"
#include "formats/reader.h"
#include "kernels/tile.h"

#include <inttypes.h>

enum { LEAF_LEVEL = 3, LEAF_SIDE = 8, TILE_LEVEL = 6 };

// A square of side 2^level.
typedef struct {
    pattern_box live; // from its own top-left corner
    union {
        uint32_t quarters[4];    // north-west, north-east, south-west, south-east
        uint8_t rows[LEAF_SIDE]; // up to a leaf's level; bit x is cell x
    };
    int level;
    float tiles; // that its live cells touch, roughly; set above a leaf's level
} tree_node;

typedef struct {
    pattern_reader *reader;
    tree_node *nodes; // node 0 is empty, and serves at every level
    int64_t count, capacity;
} quadtree;

static pattern_box shifted(pattern_box box, int64_t x, int64_t y)
{
    if (box.left == box.right) return box;
    return (pattern_box){box.left + x, box.top + y, box.right + x, box.bottom + y};
}

static bool append(quadtree *tree, const tree_node *node)
{
    file_source *source = &tree->reader->source;
    if (tree->count > MACROCELL_MAX_NODES)
        return source_invalid(source, "the macrocell is past the limit of %d nodes",
                              MACROCELL_MAX_NODES);
    if (tree->count == tree->capacity) {
        tree->capacity = min64(2 * tree->capacity + 64, MACROCELL_MAX_NODES + 1);
        tree_node *nodes = reallocarray(tree->nodes, tree->capacity, sizeof *nodes);
        if (!nodes) return source_invalid(source, "not enough memory for the macrocell's nodes");
        tree->nodes = nodes;
    }
    tree->nodes[tree->count++] = *node;
    tree->reader->facts->tree_bytes = tree->count * (int64_t)sizeof *tree->nodes;
    return true;
}

static bool read_leaf(quadtree *tree, const char *text)
{
    file_source *source = &tree->reader->source;
    tree_node leaf = {.level = LEAF_LEVEL, .rows = {0}};
    for (int x = 0, y = 0; *text; text++) {
        if (*text == '$') {
            x = 0;
            y++;
            continue;
        }
        if (*text != '.' && *text != '*')
            return source_unexpected(source, (unsigned char)*text, "'.', '*' or '$' in a leaf");
        if (x >= LEAF_SIDE || y >= LEAF_SIDE)
            return source_invalid(source, "this leaf is larger than 8 x 8 cells");
        if (*text == '*') {
            leaf.rows[y] |= 1 << x;
            leaf.live = box_union(leaf.live, (pattern_box){x, y, x + 1, y + 1});
        }
        x++;
    }
    return append(tree, &leaf);
}

// With more than two states there are no leaves, and a node of level 1 gives four cells' states.
static bool read_states(quadtree *tree, const int64_t states[4])
{
    tree_node square = {.level = 1, .rows = {0}};
    for (int i = 0; i < 4; i++) {
        bool alive = states[i];
        if (states[i] > 1 && !reader_state(tree->reader, states[i], &alive)) return false;
        if (!alive) continue;
        const int x = i % 2, y = i / 2;
        square.rows[y] |= 1 << x;
        square.live = box_union(square.live, (pattern_box){x, y, x + 1, y + 1});
    }
    return append(tree, &square);
}

// A square of about a tile's size counts as the tiles that its live cells' box touches on average.
static float count_tiles(const quadtree *tree, const tree_node *branch)
{
    const pattern_box live = branch->live;
    if (live.left == live.right) return 0;
    if (branch->level <= TILE_LEVEL)
        return (1 + (float)(live.right - live.left) / TILE_SIDE) *
               (1 + (float)(live.bottom - live.top) / TILE_SIDE);
    float tiles = 0;
    for (int i = 0; i < 4; i++) tiles += tree->nodes[branch->quarters[i]].tiles;
    return tiles;
}

static bool read_branch(quadtree *tree, const char *line)
{
    file_source *source = &tree->reader->source;
    const char *text = line;
    int64_t numbers[5] = {0};
    bool ok = true;
    for (int i = 0; i < 5; i++) ok = ok && scan_integer(&text, 0, INT64_MAX, &numbers[i]);
    if (!ok || !scan_end(text))
        return source_invalid(source, "expected a leaf or 'level nw ne sw se', not '%.60s'", line);

    const int64_t level = numbers[0];
    if (level == 1 && tree->reader->has_history) return read_states(tree, numbers + 1);
    if (level < 1 || (level <= LEAF_LEVEL && !tree->reader->has_history))
        return source_invalid(source,
                              "a node of level %" PRId64 " belongs to a macrocell for more than "
                              "two states; save the pattern as RLE",
                              level);
    if (level > MACROCELL_MAX_LEVEL)
        return source_invalid(source,
                              "level %" PRId64 " is past the limit of %d for a macrocell's depth",
                              level, MACROCELL_MAX_LEVEL);

    tree_node branch = {.level = (int)level};
    const int64_t half = INT64_C(1) << (level - 1);
    for (int i = 0; i < 4; i++) {
        const int64_t number = numbers[1 + i];
        if (number >= tree->count)
            return source_invalid(source, "node %" PRId64 " isn't defined yet", number);
        const tree_node *quarter = &tree->nodes[number];
        if (number != 0 && quarter->level != level - 1)
            return source_invalid(source, "node %" PRId64 " is of level %d, not %d", number,
                                  quarter->level, branch.level - 1);
        if (level > LEAF_LEVEL)
            branch.quarters[i] = (uint32_t)number;
        else
            for (int y = 0; y < half; y++)
                branch.rows[i / 2 * half + y] |= quarter->rows[y] << i % 2 * half;
        branch.live = box_union(branch.live, shifted(quarter->live, i % 2 * half, i / 2 * half));
    }
    branch.tiles = count_tiles(tree, &branch);
    return append(tree, &branch);
}

static bool read_line(quadtree *tree, const char *line)
{
    const char *text = line + 2;
    if (strncmp(line, "#R", 2) == 0) return reader_rule(tree->reader, text);
    if (strncmp(line, "#G", 2) == 0) return reader_generation(tree->reader, &text);
    if (strncmp(line, "#FRAMES", 7) == 0)
        return source_invalid(&tree->reader->source,
                              "this macrocell is a timeline; save one frame of it from Golly");
    if (!*line || *line == '#' || strncmp(line, "[M2]", 4) == 0) return true;
    return strchr(".*$", *line) ? read_leaf(tree, line) : read_branch(tree, line);
}

static void expand_leaf(const tree_node *leaf, int64_t x, int64_t y, const pattern_sink *sink)
{
    for (int64_t row = max64(y, sink->top); row < min64(y + LEAF_SIDE, sink->bottom); row++)
        for (unsigned bits = leaf->rows[row - y]; bits;) {
            const int first = __builtin_ctz(bits), count = __builtin_ctz(~(bits >> first));
            sink->run(sink->context, x + first, row, count);
            bits &= ~0U << (first + count);
        }
}

// Enters only the squares that have live cells in the sink's rows.
static void expand(const quadtree *tree, const tree_node *node, int64_t x, int64_t y,
                   const pattern_sink *sink)
{
    if (max64(y + node->live.top, sink->top) >= min64(y + node->live.bottom, sink->bottom)) return;
    if (node->level <= LEAF_LEVEL) {
        expand_leaf(node, x, y, sink);
        return;
    }
    const int64_t half = INT64_C(1) << (node->level - 1);
    for (int i = 0; i < 4; i++)
        expand(tree, &tree->nodes[node->quarters[i]], x + i % 2 * half, y + i / 2 * half, sink);
}

static bool place_root(const quadtree *tree)
{
    if (tree->count == 1) return true;
    const tree_node *root = &tree->nodes[tree->count - 1];
    bool whole = root->level > LEAF_LEVEL || tree->reader->has_history;
    for (const tree_node *node = tree->nodes; node < root; node++)
        whole = whole && node->level < root->level;
    if (!whole)
        return source_invalid(&tree->reader->source,
                              "the macrocell is cut off: its last node is not its root");
    // The root's south-east quarter starts at (0, 1).
    const int64_t x = -(INT64_C(1) << (root->level - 1)), y = x + 1;
    if (!reader_include(tree->reader, shifted(root->live, x, y))) return false;
    tree->reader->facts->run_tiles = root->tiles;
    expand(tree, root, x, y, &tree->reader->pass->sink);
    return true;
}

bool read_macrocell(pattern_reader *reader)
{
    reader->facts->positioned = true;
    quadtree tree = {.reader = reader};
    char line[SOURCE_LINE_SIZE];
    bool ok = append(&tree, &(tree_node){0});
    while (ok && source_peek(&reader->source) != EOF)
        ok = reader_line(reader, line) && read_line(&tree, line);
    ok = ok && place_root(&tree);
    free(tree.nodes);
    return ok;
}
