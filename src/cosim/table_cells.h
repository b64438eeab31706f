// A CSV file as rows of cells, and a cell as a number.
#pragma once

#include "files/source.h"

#include <iconv.h>

typedef struct {
    file_source file, decoded, *source; // the source is `decoded` if the file is UTF-16
    iconv_t utf16;
    bool undecodable;
    char separator; // 0 until the first row

    // The current row. Its cells are trimmed, and lie in `text` one after another.
    int64_t line;
    int count;  // 0 at the end of the file
    int filled; // up to the last that isn't empty
    char *text;
    size_t used, room;
} cell_reader;

// On success, cells_close must follow. Every later error goes to `error`.
bool cells_open(cell_reader *reader, const char *path, halolife_error *error);

// Returns `ok`, unless the file couldn't be read: that is the cause of whatever else seemed wrong.
bool cells_close(cell_reader *reader, bool ok);

// Reads the next row, skipping comments and rows whose cells are all empty.
bool cells_read_row(cell_reader *reader);

// Sets an error that names the line, the column (from 0, or -1 for none) and its name (or NULL).
void cells_error(const cell_reader *reader, int column, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define cells_invalid(...) (cells_error(__VA_ARGS__), false)

// Moves `text` past its leading blanks, and returns its length without the trailing ones.
size_t cells_trim(const char **text, size_t length);

// How many of the text's first `most` bytes are whole characters of UTF-8.
int cells_utf8_length(const char *text, int most);

// The arguments for "%.*s", to quote a cell in a message.
#define CELL_EXCERPT(text) cells_utf8_length(text, 100), text

typedef struct {
    int factor, exponent; // of ten; the factor is below 100
} cell_scale;

typedef struct {
    double value;
    char mark;    // the decimal point or comma, or 0
    bool grouped; // the mark could also set off thousands, as in 1,234
} cell_number;

// Scales the number before it is rounded. NULL on success, or else what is wrong with the text.
const char *cells_parse_number(const char *text, cell_scale scale, cell_number *number);
