#include "formats/grid.h"

#include "base/error.h"
#include "base/text/scan.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *letter, *name;
} SHAPES[] = {
    [GRID_NONE] = {NULL, "the infinite plane"},
    [GRID_PLANE] = {"P", "a bounded plane"},
    [GRID_TORUS] = {"T", "a torus"},
    [GRID_SHIFTED_TORUS] = {NULL, "a shifted torus"},
    [GRID_KLEIN_BOTTLE] = {"K", "a Klein bottle"},
    [GRID_CROSS_SURFACE] = {"C", "a cross-surface"},
    [GRID_SPHERE] = {"S", "a sphere"},
};

bool grid_check(const char *owner, life_grid grid, halolife_error *error)
{
    if (grid.shape > GRID_TORUS)
        return error_invalid(error,
                             "%s: the grid is %s, which halolife doesn't compute; it has "
                             "--boundary dead and --boundary torus",
                             owner, SHAPES[grid.shape].name);
    if (!grid.rows || !grid.cols)
        return error_invalid(error,
                             "%s: the grid is infinite (size 0) in %s, which halolife doesn't "
                             "compute; give it a size with --rows and --cols",
                             owner, grid.cols ? "height" : "width");
    return true;
}

// A length, then perhaps a Klein bottle's twist and a shift: 30*+1.
static bool scan_side(const char **text, grid_shape *shape, int64_t *length)
{
    if (!scan_integer(text, 0, BOARD_MAX_SIDE, length)) return false;
    if (*shape == GRID_KLEIN_BOTTLE) scan_word(text, "*");
    int64_t shift = 0;
    if (**text == '+' || **text == '-') scan_integer(text, INT64_MIN, INT64_MAX, &shift);
    if (shift && *shape == GRID_TORUS) *shape = GRID_SHIFTED_TORUS;
    return !shift || *shape != GRID_PLANE;
}

static bool scan_grid(const char *text, life_grid *grid)
{
    for (grid_shape shape = GRID_PLANE; shape <= GRID_SPHERE && !grid->shape; shape++)
        if (SHAPES[shape].letter && scan_word(&text, SHAPES[shape].letter)) grid->shape = shape;
    if (!grid->shape || !scan_side(&text, &grid->shape, &grid->cols)) return false;
    grid->rows = grid->cols;
    if (scan_word(&text, ",") && !scan_side(&text, &grid->shape, &grid->rows)) return false;
    return scan_end(text);
}

bool grid_parse_rule(const char *text, life_rule *rule, life_grid *grid, halolife_error *error)
{
    const char *suffix = strchrnul(text, ':');
    if (rule) {
        char *name = strndup(text, suffix - text);
        const bool ok = name ? rule_parse(name, rule, error) : error_failed(error, "out of memory");
        free(name);
        if (!ok) return false;
    }
    *grid = (life_grid){0};
    if (!*suffix || scan_grid(suffix + 1, grid)) return true;
    return error_invalid(error,
                         "the grid '%.100s' should be :Pw,h for a dead border or :Tw,h for a "
                         "torus, with sides of at most %" PRId64,
                         suffix, BOARD_MAX_SIDE);
}

rule_text grid_rule_text(const life_metadata *metadata)
{
    rule_text rule;
    rule_name_for_golly(metadata->rule, rule.text);
    if (!metadata->unbounded && !metadata->region.width)
        sprintf(strchr(rule.text, '\0'), ":%s%" PRId64 ",%" PRId64,
                SHAPES[metadata->torus ? GRID_TORUS : GRID_PLANE].letter, metadata->cols,
                metadata->rows);
    return rule;
}
