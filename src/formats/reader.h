// What the readers of the formats share.
#pragma once

#include "formats/pattern.h"

enum { READER_RECENT_TILES = 1 << 15 };

typedef struct {
    file_source source;
    const pattern_pass *pass;
    pattern_facts *facts;
    bool has_history; // the rule is LifeHistory or one like it
    bool has_marks;   // a state above 1 has come up, and the user has been warned
    // For counting tiles: in each column of tiles, a hash of the latest tile that had cells.
    uint32_t recent_tiles[READER_RECENT_TILES];
} pattern_reader;

// Each starts at the file's first line that isn't blank, and raises errors through the source.
typedef bool format_reader(pattern_reader *reader);
format_reader read_rle, read_cells, read_hash_cells, read_dblife, read_life, read_mcell,
    read_macrocell, read_pbm;
format_reader read_any; // starts at the file's first byte, and picks one of the above

// The '#' lines that only Xlife's format has. Other formats use the same letters for comments.
typedef enum {
    XLIFE_OTHER,
    XLIFE_LIST,       // #A, #R or #R x y: listed cells follow
    XLIFE_CHAIN,      // #D: so do these, each as a step from the last
    XLIFE_DEFINITION, // #B name: a part that reaches to #E
    XLIFE_INCLUDE,    // #I name, then up to five numbers
    XLIFE_RULE,       // #U name
} xlife_line;

xlife_line xlife_classify(const char *line); // takes a line without its end

// Rows of '.' and 'O' or '*', as .cells and Life 1.05 draw them.
typedef struct {
    int64_t left, y; // where the next row begins
    int64_t indent;  // that all rows share; -1 before the first
    int64_t count;
    bool hashes; // live cells are '#' instead
} drawn_rows;

// Reads one line as the next row. `indent` blanks of it are read already.
bool read_drawn_row(pattern_reader *reader, drawn_rows *rows, int64_t indent);

// The smallest box around both.
pattern_box box_union(pattern_box a, pattern_box b);

// Widens the pattern's extent, and refuses one that no board could hold.
bool reader_include(pattern_reader *reader, pattern_box box);

// Widens the extent for a run of live cells, and hands the run to the sink.
bool reader_run(pattern_reader *reader, int64_t x, int64_t y, int64_t count);

bool reader_has_cells(const pattern_reader *reader);

// Whether a cell in a state above 1 is alive. Refuses one that two states can't stand for.
bool reader_state(pattern_reader *reader, int64_t state, bool *alive);

// Adds a warning that names the file, unless the same one is there.
void reader_warn(pattern_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Warns if a comment, given without its mark, says that the file has only a region of its board.
void reader_note_region(pattern_reader *reader, const char *comment);

// Reads a line like source_line, but refuses one that is too long unless it is a comment.
bool reader_line(pattern_reader *reader, char line[SOURCE_LINE_SIZE]);

// These parse a value that the file states, or refuse it.
bool reader_rule(pattern_reader *reader, const char *text);
bool reader_generation(pattern_reader *reader, const char **text);
bool reader_point(pattern_reader *reader, const char **text, int64_t *x, int64_t *y);
