// Works out the command that a user meant by a line such as `halolife acorn.rle 100`.
#pragma once

#include "cli/command.h"

// Refuses a line that has no command, or that gives run a file as an operand. The message ends
// with the command to type, quoted for a shell, or else names the mistyped option. `command` is
// the one that the line has, or NULL, and argv[0] is skipped. Calls no MPI.
bool suggest_check(const char *program, const cli_command *command, int argc, char **argv,
                   halolife_error *error);

// Whether a word is a file's name, rather than a number or a mistyped command.
bool suggest_is_file(const char *word);
