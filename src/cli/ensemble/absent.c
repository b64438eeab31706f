// Replaces this folder's other files in the module for SimGrid, which computes no cells.
#include "cli/args.h"

static cli_needs needs(int argc, char **argv)
{
    (void)argc, (void)argv;
    return (cli_needs){0};
}

static int refuse(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    (void)job, (void)argc, (void)argv;
    error_set(error, HALOLIFE_INVALID, "an ensemble can't run on a simulated cluster");
    return HALOLIFE_INVALID;
}

static const args_syntax syntax = {"halolife ensemble", "", "", (const cli_option[]){{0}}};

const cli_command command_ensemble = {"ensemble", &syntax, needs, refuse};
