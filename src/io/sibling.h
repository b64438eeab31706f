// The hidden files that we keep beside a user's: their names, and locks on them.
#pragma once

#include <limits.h>
#include <stdbool.h>

enum { SIBLING_MAX_SUFFIX = sizeof "0123456789abcdef.partial" };

// Where a path's symbolic links lead, also if no file is there yet. False with the cause in errno.
bool sibling_find_target(const char *path, char target[PATH_MAX]);

// The target's directory, and .NAME.SUFFIX in it.
void sibling_directory(const char *target, char name[PATH_MAX]);
void sibling_name(const char *target, const char *suffix, char name[PATH_MAX]);

// A file that exists for its lock. The kernel lets go of that when the process dies.
typedef struct {
    char name[PATH_MAX];
    int fd; // open for reading and writing, or -1
} sibling_lock;

// False with the cause in errno, which is EWOULDBLOCK if another has the lock and we don't `wait`.
// On a file system without locks, everybody gets it.
bool sibling_lock_take(sibling_lock *lock, const char *target, const char *suffix, bool wait);

// Removes the file, if the lock was taken.
void sibling_lock_release(sibling_lock *lock);
