// What every command prints: results on standard output, messages on standard error, once a job.
#pragma once

#include "cli/command.h"

#include <jansson.h>

// One line on standard error, from rank 0.
void print_message(const cli_job *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// One line on standard output, from rank 0. Takes over the reference.
void print_json(const cli_job *job, json_t *object);
