// Mirek Wojtowicz's MCell: settings in lines such as #RULE, then run lengths in #L lines.
#include "base/text/scan.h"
#include "formats/runs.h"

#include <ctype.h>

// MCell's forerunner of LifeHistory, which it has only as a table.
static const char HISTORICAL_LIFE[] =
    "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

typedef struct {
    run_cursor runs;
    char game[SOURCE_LINE_SIZE], rule[SOURCE_LINE_SIZE]; // a game is a family of rules
    int64_t rule_line;
    bool rule_is_gollys, rule_taken;
    bool has_ages; // Life's live cells change colour as they age
    int64_t rows, cols, wraps;
} mcell_state;

static bool apply_rule(mcell_state *mcell)
{
    pattern_reader *reader = mcell->runs.reader;
    const bool is_life = !*mcell->game || strcasecmp(mcell->game, "Life") == 0;
    life_rule rule;
    halolife_error ignored;
    mcell->has_ages = is_life && (!*mcell->rule || rule_parse(mcell->rule, &rule, &ignored));
    if (strcmp(mcell->rule, HISTORICAL_LIFE) == 0) return reader_rule(reader, "LifeHistory");
    const bool in_gollys_spelling =
        mcell->rule_is_gollys || (*mcell->rule && strcasecmp(mcell->game, "Generations") == 0);
    if (is_life || in_gollys_spelling) return reader_rule(reader, mcell->rule);
    return reader->pass->any_rule ||
           source_invalid(&reader->source,
                          "the rule '%.60s' is %sof MCell's family '%.40s'; halolife reads "
                          "its family 'Life'",
                          mcell->rule,
                          strncmp(mcell->game, "1-D", 3) == 0 ? "a one-dimensional rule, " : "",
                          mcell->game);
}

// The rule is complete only once the cells begin, but an error must name the rule's line.
static bool take_rule(mcell_state *mcell)
{
    if (mcell->rule_taken) return true;
    mcell->rule_taken = true;
    file_source *source = &mcell->runs.reader->source;
    const int64_t line = source->line;
    source->line = mcell->rule_line;
    const bool ok = apply_rule(mcell);
    source->line = line;
    return ok;
}

// A long rule goes on over several lines. Golly's name for it, if there is one, replaces it.
static bool read_rule_line(mcell_state *mcell, const char *text)
{
    file_source *source = &mcell->runs.reader->source;
    if (mcell->rule_taken) return source_invalid(source, "the rule must come before the cells");
    if (!*mcell->rule) mcell->rule_line = source->line;
    char *setting = mcell->rule;
    if (scan_word(&text, "#GAME")) {
        *(setting = mcell->game) = '\0';
    } else if (scan_word(&text, "#GOLLY")) {
        *setting = '\0';
        mcell->rule_is_gollys = true;
    } else if (!scan_word(&text, "#RULE") || mcell->rule_is_gollys) {
        return true;
    }
    const size_t length = strlen(setting);
    snprintf(setting + length, SOURCE_LINE_SIZE - length, "%s", text + strspn(text, " \t"));
    return true;
}

static bool read_setting(mcell_state *mcell, const char *line)
{
    pattern_reader *reader = mcell->runs.reader;
    const char *text = line;
    if (scan_word(&text, "#GAME") || scan_word(&text, "#RULE") || scan_word(&text, "#GOLLY"))
        return read_rule_line(mcell, line);
    if (scan_word(&text, "#BOARD"))
        return (scan_integer(&text, 0, BOARD_MAX_SIDE, &mcell->cols) && scan_word(&text, "x") &&
                scan_integer(&text, 0, BOARD_MAX_SIDE, &mcell->rows) && scan_end(text)) ||
               source_invalid(&reader->source,
                              "expected a size such as '#BOARD 300x200', not '%.60s'", line);
    if (scan_word(&text, "#WRAP"))
        return (scan_integer(&text, 0, 1, &mcell->wraps) && scan_end(text)) ||
               source_invalid(&reader->source, "expected '#WRAP 0' or '#WRAP 1', not '%.60s'",
                              line);
    if (scan_word(&text, "#DIV"))
        reader_warn(reader, "its #DIV lines, with which MCell disturbs a run, are ignored");
    return !*line || *line == '#' ||
           source_unexpected(&reader->source, (unsigned char)*line, "a line that begins with '#'");
}

static bool read_live_cell(mcell_state *mcell, int c)
{
    file_source *source = &mcell->runs.reader->source;
    int state = 0;
    if (c >= 'a' && c <= 'j' && runs_is_state_letter(source_peek(source))) {
        state = (c - 'a' + 1) * RUNS_STATE_LETTERS;
        c = source_char(source);
    }
    if (!runs_is_state_letter(c))
        return source_unexpected(source, c, "MCell's '.', A to X, $ or a count");
    return runs_put_state(&mcell->runs, mcell->has_ages ? 1 : state + c - 'A' + 1);
}

static bool read_cells_line(mcell_state *mcell)
{
    run_cursor *runs = &mcell->runs;
    file_source *source = &runs->reader->source;
    source_char(source);
    source_char(source);
    bool ok = take_rule(mcell);
    for (int c; ok && (c = source_char(source)) != EOF && c != '\n';) {
        if (isdigit(c))
            ok = runs_add_digit(runs, c);
        else if (c == '.' || c == '$')
            ok = runs_put(runs, c == '.' ? RUN_DEAD : RUN_ROW_END);
        else if (!isblank(c))
            ok = read_live_cell(mcell, c);
    }
    return ok;
}

bool read_mcell(pattern_reader *reader)
{
    file_source *source = &reader->source;
    mcell_state mcell = {.runs.reader = reader};
    bool ok = true;
    while (ok && source_skip_blanks(source) != EOF) {
        char line[SOURCE_LINE_SIZE];
        source_look(source, line, sizeof "#L ");
        if (strncasecmp(line, "#L", 2) == 0 && !islower((unsigned char)line[2]))
            ok = read_cells_line(&mcell);
        else
            ok = reader_line(reader, line) && read_setting(&mcell, line);
    }
    const bool has_cells = mcell.rule_taken;
    if (!ok || !take_rule(&mcell) || !runs_finish(&mcell.runs)) return false;
    if (!has_cells) reader_warn(reader, "it has no #L lines, so the board is empty");
    if (mcell.rows || mcell.cols) {
        reader->facts->grid =
            (life_grid){mcell.wraps ? GRID_TORUS : GRID_PLANE, mcell.rows, mcell.cols};
        reader->facts->centred_by_cells = true;
    }
    return true;
}
