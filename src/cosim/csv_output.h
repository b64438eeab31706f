// The output of a co-simulation. The file only ever grows by whole rows.
#pragma once

#include "cosim/system.h"

#include <locale.h>
#include <sys/types.h>

typedef struct {
    const char *path;
    int fd;
    bool is_file; // and not standard output
    off_t size;
    char *buffer;
    size_t used;
    locale_t plain; // "C", as an FMU may give the process a locale with decimal commas
} csv_file;

// Puts a file with the header in place of any that is there. On success, csv_close must follow.
bool csv_open(csv_file *csv, const char *path, const cosim_system *system, halolife_error *error);

// Likewise for standard output, which is open as `fd`.
bool csv_open_stream(csv_file *csv, int fd, const cosim_system *system, halolife_error *error);

// `values` has a pointer for each recorded variable.
bool csv_add_row(csv_file *csv, const cosim_system *system, int64_t time, const void *const *values,
                 halolife_error *error);
bool csv_flush(csv_file *csv, halolife_error *error);

// Calls fsync, and closes the file. Rows that haven't been flushed are dropped.
bool csv_close(csv_file *csv, halolife_error *error);
