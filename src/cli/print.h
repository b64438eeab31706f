// What every command prints: results on standard output, messages on standard error, once a job.
#pragma once

#include "cli/command.h"

#include <jansson.h>

// One line on standard error: from this rank, or from rank 0 for the whole job.
void print_own_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define print_message(job, ...) ((job)->rank == 0 ? print_own_message(__VA_ARGS__) : (void)0)

// One line on standard output, from rank 0. Takes over the reference.
void print_json(const cli_job *job, json_t *object);
