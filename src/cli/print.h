// What every command prints: results on standard output, messages on standard error, once a job.
#pragma once

#include "cli/command.h"

#include <jansson.h>
#include <stdint.h>

// One line on standard error: from this rank, or from rank 0 for the whole job.
void print_own_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define print_message(job, ...) ((job)->rank == 0 ? print_own_message(__VA_ARGS__) : (void)0)

// One line on standard output, from rank 0. Takes over the reference. `members` are JSON text that
// goes before the object's own, each with its comma.
void print_json_after(const cli_job *job, const char *members, json_t *object);
#define print_json(job, object) print_json_after(job, "", object)

// Fails if any of the results couldn't be written.
bool print_flush(halolife_error *error);

// A file's name, or null for NULL. JSON has only Unicode, so in a name that isn't UTF-8, each byte
// beyond ASCII becomes U+FFFD.
json_t *print_name_as_json(const char *name);

static inline const char *print_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
