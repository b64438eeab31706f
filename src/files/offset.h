// Reading and writing at an offset, whole or not at all. Several threads may share the descriptor.
// The path is for messages.
#pragma once

#include "base/error.h"

#include <stdint.h>

bool offset_read(int fd, const char *path, void *bytes, int64_t size, int64_t offset,
                 halolife_error *error);
bool offset_write(int fd, const char *path, const void *bytes, int64_t size, int64_t offset,
                  halolife_error *error);

// The same, and starts the disk on it now, so that fsync has less to wait for.
bool offset_write_through(int fd, const char *path, const void *bytes, int64_t size, int64_t offset,
                          halolife_error *error);
