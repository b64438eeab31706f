// Works out the command that a user meant by a line such as `halolife acorn.rle 100`.
#pragma once

#include "cli/command.h"

// Refuses a line that has no command, or that gives run an operand in place of an option. Where it
// can, the message ends with the command to type, quoted for a shell. `command` is run, or NULL if
// the line has none. Calls no MPI.
bool suggest_check(const char *program, const cli_command *command, int argc, char **argv,
                   halolife_error *error);

// Whether a word is a file's name, rather than a number or a mistyped command.
bool suggest_is_file(const char *word);
