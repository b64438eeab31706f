// Sidecars: the hidden files that we keep beside a user's file, which is their owner.
#pragma once

#include <limits.h>
#include <stdbool.h>

// Their suffixes. Each ? stands for a digit of a token.
#define SIDECAR_LOCK "lock"
#define SIDECAR_PARTIAL "????????????????.partial"

// Where a path's symbolic links lead, also if no file is there yet. False with the cause in errno.
bool sidecar_find_target(const char *path, char target[PATH_MAX]);

// These give the target's directory, and the path of .NAME.SUFFIX in it.
void sidecar_directory(const char *target, char name[PATH_MAX]);
void sidecar_name(const char *target, const char *suffix, char name[PATH_MAX]);

// Whether a directory's entry is .OWNER.SUFFIX. A long owner's name stays cut short.
bool sidecar_find_owner(const char *entry, const char *suffix, char owner[NAME_MAX + 1]);
