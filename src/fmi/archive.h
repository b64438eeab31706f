// An FMU's zip file. Every function here first checks all of its names and stated sizes.
#pragma once

#include "fmi/description.h"

typedef struct {
    const char *path;
    fmi_description description;
    uint64_t fingerprint; // of the names, sizes and checksums of its files
    const char *platform; // the folder under binaries/ that is for this machine
} fmi_archive;

// Reads the description, and refuses an FMU with no binary for this machine. Keeps the pointer to
// the path, and no file open. archive_free must follow either way.
bool archive_read(fmi_archive *archive, const char *path, halolife_error *error);
void archive_free(fmi_archive *archive);

// Writes its files under a new directory. Makes nothing but directories and plain files.
bool archive_unpack(const fmi_archive *archive, const char *directory, halolife_error *error);
