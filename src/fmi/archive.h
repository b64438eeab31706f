// An FMU's zip file. All of its names and stated sizes are checked before any is unpacked.
#pragma once

#include "fmi/description.h"

typedef struct {
    const char *path;
    fmi_description description;
    uint64_t fingerprint; // of the names, sizes and checksums of its files
    const char *platform; // the folder under binaries/ that is for this machine
} fmi_archive;

// Reads the description, and refuses an FMU with no binary for this machine. Keeps the pointer to
// the path, but leaves no file open. archive_free must follow either way.
bool archive_read(fmi_archive *archive, const char *path, halolife_error *error);
void archive_free(fmi_archive *archive);

enum { ARCHIVE_MOST_PLATFORMS = 32 };

typedef struct {
    char platforms[ARCHIVE_MOST_PLATFORMS][64]; // the folders under binaries/
    int platform_count;
    bool has_sources, can_run;
    halolife_error refusal; // why archive_read would refuse it, unless `can_run`
} fmi_contents;

// Like archive_read, but for an FMU that is only to be described: it fails only if the description
// can't be read.
bool archive_inspect(fmi_archive *archive, const char *path, fmi_contents *contents,
                     halolife_error *error);

// Writes its files under a new directory. Makes nothing but directories and plain files.
bool archive_unpack(const fmi_archive *archive, const char *directory, halolife_error *error);
