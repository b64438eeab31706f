// Printing for all commands: results go to standard output, and messages to standard error.
#pragma once

#include "cli/command.h"

#include <jansson.h>
#include <stdint.h>

// One line on standard error: from this rank, or from rank 0 for the whole job.
void print_own_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define print_message(job, ...) ((job)->rank == 0 ? print_own_message(__VA_ARGS__) : (void)0)

// Prints the object as one line on rank 0's standard output, and releases it on all ranks.
// `members` is the JSON text of further members, each with its comma, to print first.
void print_json_after(const cli_job *job, const char *members, json_t *object);
#define print_json(job, object) print_json_after(job, "", object)

// Fails if any of the results couldn't be written.
bool print_flush(halolife_error *error);

// A file's name as a JSON string, or JSON's null for NULL. JSON has only Unicode, so in a name that
// isn't UTF-8, each byte beyond ASCII becomes U+FFFD.
json_t *print_name_as_json(const char *name);

static inline const char *print_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
