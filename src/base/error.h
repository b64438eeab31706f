// Raising an error. error_agree in base/mpi/ranks.h shares one among the ranks.
#pragma once

#include <halolife/error.h>
#include <stdbool.h>

// Control characters in the user's text become '?', so that the message is always one line.
void error_set(halolife_error *error, halolife_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// For `return error_invalid(error, "...")`: they are macros so that analysers see the false.
#define error_invalid(error, ...) (error_set(error, HALOLIFE_INVALID, __VA_ARGS__), false)
#define error_failed(error, ...) (error_set(error, HALOLIFE_FAILED, __VA_ARGS__), false)
#define error_no_memory(error) error_failed(error, "out of memory")

// These take the cause from errno.
#define error_cant_read(error, path) error_invalid(error, "can't read %s: %m", path)
#define error_cant_write(error, path) error_failed(error, "can't write %s: %m", path)
