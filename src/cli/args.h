// Parses a command line by the command's table of options, on argp, with one-line errors.
#pragma once

#include "cli/command.h"
#include "cli/option.h"

enum { ARGS_MOST_ROWS = 64, ARGS_MOST_OPERANDS = 3 };

typedef struct args_syntax {
    const char *name;  // such as "halolife run"
    const char *usage; // of the operands
    const char *doc;   // the help before the options, then \v, then the help after them
    const cli_option *options;
    cli_option operands[ARGS_MOST_OPERANDS + 1];
    const char *advice; // for one who gives an operand too many
} args_syntax;

// What a command line had.
typedef struct {
    const args_syntax *syntax;
    bool given[ARGS_MOST_ROWS]; // for each row of the table
    int operands;
} args_line;

void args_print_help(const args_syntax *syntax);

// Fills the settings, and `line` unless it is NULL. Calls no MPI, so the ranks must still agree on
// the outcome.
bool args_parse(const args_syntax *syntax, int argc, char **argv, void *settings, args_line *line,
                halolife_error *error);
bool args_given(const args_line *line, const char *name);

// Calls `visit` for each argument in order, without reading its value. `option` is NULL for an
// operand. Refuses an unknown option, and names the nearest.
typedef bool args_visitor(void *context, const cli_option *option, const char *text,
                          halolife_error *error);
bool args_walk(const args_syntax *syntax, int argc, char **argv, args_visitor *visit, void *context,
               halolife_error *error);
