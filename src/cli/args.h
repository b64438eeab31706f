// Command-line parsing on argp, with one-line errors and strict numbers.
#pragma once

#include "cli/command.h"

#include <argp.h>
#include <stdint.h>

typedef struct args_syntax {
    const char *name; // such as "halolife run"
    const char *operands, *doc;
    const struct argp_option *options; // long options only, with keys from ARGS_FIRST_KEY on
    // Called for each option with its name ("--rows"), and with ARGP_KEY_ARG for each operand.
    bool (*take)(void *settings, int key, const char *name, const char *value,
                 halolife_error *error);
} args_syntax;

enum { ARGS_FIRST_KEY = 256 };

bool args_ask_for_help(int argc, char **argv);
void args_print_help(const args_syntax *syntax);

// Calls no MPI, so the ranks have yet to agree on the outcome.
bool args_parse(const args_syntax *syntax, int argc, char **argv, void *settings,
                halolife_error *error);

bool args_integer(const char *name, const char *text, int64_t low, int64_t high, int64_t *value,
                  halolife_error *error);
bool args_seed(const char *name, const char *text, uint64_t *value, halolife_error *error);
bool args_real(const char *name, const char *text, double low, double high, double *value,
               halolife_error *error);
bool args_switch(const char *name, const char *text, bool *on, halolife_error *error);

// A time such as 250ms or 10m, above 0.
bool args_seconds(const char *name, const char *text, double *seconds, halolife_error *error);
