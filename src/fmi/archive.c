#include "fmi/archive.h"

#include "base/directory.h"
#include "base/number.h"
#include "base/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zip.h>

enum { MOST_FILES = 100000, MOST_DESCRIPTION_BYTES = 500000000, CHUNK_BYTES = 1 << 16 };
static const double most_bytes = 4e9; // of all files, unpacked

#if defined(__x86_64__)
static const char *const platforms[] = {"x86_64-linux", "linux64", NULL};
#elif defined(__aarch64__)
static const char *const platforms[] = {"aarch64-linux", NULL};
#else
static const char *const platforms[] = {"linux64", NULL};
#endif

typedef struct {
    const char *path;
    zip_t *zip;
    int64_t count;
    uint64_t fingerprint;
} open_zip;

// Some tools write ./ before every name.
static zip_stat_t entry_at(const open_zip *file, int64_t index)
{
    zip_stat_t entry;
    if (zip_stat_index(file->zip, index, 0, &entry) != 0) entry = (zip_stat_t){.name = ""};
    while (strncmp(entry.name, "./", 2) == 0) entry.name += 2;
    return entry;
}

static bool leaves_folder(const char *name)
{
    for (const char *part = name; *part; part += strcspn(part, "/\\"), part += *part != '\0')
        if (strcspn(part, "/\\") == 2 && strncmp(part, "..", 2) == 0) return true;
    return *name == '/';
}

static bool check_entry(const open_zip *file, zip_stat_t entry, halolife_error *error)
{
    uint8_t system = 0;
    uint32_t mode = 0;
    zip_file_get_external_attributes(file->zip, entry.index, 0, &system, &mode);
    const char *flaw = leaves_folder(entry.name)  ? "leaves the FMU's folder"
                       : strchr(entry.name, '\\') ? "has a backslash, which FMI forbids"
                       : system == ZIP_OPSYS_UNIX && S_ISLNK(mode >> 16)
                           ? "is a symbolic link, which FMI forbids"
                           : NULL;
    return !flaw || error_invalid(error, "%s: the path %.200s %s", file->path, entry.name, flaw);
}

static bool check_entries(open_zip *file, halolife_error *error)
{
    file->count = zip_get_num_entries(file->zip, 0);
    if (file->count > MOST_FILES)
        return error_invalid(error, "%s holds %lld files, and the limit is %d", file->path,
                             (long long)file->count, MOST_FILES);
    double bytes = 0;
    for (int64_t i = 0; i < file->count; i++) {
        const zip_stat_t entry = entry_at(file, i);
        if (!check_entry(file, entry, error)) return false;
        bytes += (double)entry.size;
        file->fingerprint = XXH3_64bits_withSeed(
            entry.name, strlen(entry.name), file->fingerprint + (entry.size << 32) + entry.crc);
    }
    return bytes <= most_bytes ||
           error_invalid(error, "%s would unpack to %s, and the limit is %s", file->path,
                         number_of_bytes(bytes).text, number_of_bytes(most_bytes).text);
}

static bool open_checked(open_zip *file, const char *path, halolife_error *error)
{
    *file = (open_zip){path};
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return error_invalid(error, "can't read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_invalid(error, "%s is not a file; an FMU is a zip archive", path);
    int code = ZIP_ER_NOZIP;
    if (status.st_size > 0) file->zip = zip_open(path, ZIP_RDONLY, &code);
    if (file->zip) return check_entries(file, error);
    zip_error_t cause;
    zip_error_init_with_code(&cause, code);
    error_set(error, HALOLIFE_INVALID, "%s is damaged, or not an FMU: %s", path,
              zip_error_strerror(&cause));
    zip_error_fini(&cause);
    return false;
}

static void close_zip(const open_zip *file)
{
    if (file->zip) zip_discard(file->zip);
}

static int64_t find(const open_zip *file, const char *name)
{
    for (int64_t i = 0; i < file->count; i++)
        if (strcmp(entry_at(file, i).name, name) == 0) return i;
    return -1;
}

// Takes no more than the stated size, which the limits were checked against. Leaves a failure to
// write for the caller to find in the stream.
static bool copy_entry(const open_zip *file, zip_stat_t entry, FILE *stream, halolife_error *error)
{
    zip_file_t *source = zip_fopen_index(file->zip, entry.index, 0);
    const char *cause = source ? NULL : zip_strerror(file->zip);
    char chunk[CHUNK_BYTES];
    for (uint64_t left = entry.size; !cause && !ferror(stream);) {
        const int64_t got = zip_fread(source, chunk, sizeof chunk);
        if (got == 0 && left == 0) break;
        if (got < 0)
            cause = zip_file_strerror(source);
        else if (got == 0 || (uint64_t)got > left)
            cause = "it isn't of the size that the archive states";
        else
            left -= fwrite(chunk, 1, got, stream);
        wait_attend();
    }
    if (cause)
        error_set(error, HALOLIFE_INVALID, "%s is damaged: %.200s: %s", file->path, entry.name,
                  cause);
    if (source) zip_fclose(source);
    return !cause;
}

static bool read_description(const open_zip *file, fmi_archive *archive, halolife_error *error)
{
    const int64_t index = find(file, "modelDescription.xml");
    if (index < 0)
        return error_invalid(error, "%s is not an FMU: it has no modelDescription.xml at its top",
                             file->path);
    const zip_stat_t entry = entry_at(file, index);
    if (entry.size > MOST_DESCRIPTION_BYTES)
        return error_invalid(error, "%s: its modelDescription.xml has %s, and the limit is %s",
                             file->path, number_of_bytes((double)entry.size).text,
                             number_of_bytes(MOST_DESCRIPTION_BYTES).text);
    char *xml = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&xml, &size);
    bool ok = !stream || copy_entry(file, entry, stream, error);
    if (!stream || (fclose(stream) != 0 && ok) || (ok && size != entry.size))
        ok = error_failed(error, "no memory to read %s", file->path);
    ok = ok && description_parse(file->path, xml, size, &archive->description, error);
    free(xml);
    return ok;
}

static bool check_kind(const fmi_archive *archive, halolife_error *error)
{
    const bool *kinds = archive->description.kinds;
    if (!kinds[FMI_COSIMULATION] && !kinds[FMI_MODEL_EXCHANGE] && !kinds[FMI_SCHEDULED])
        return error_invalid(error, "%s has no <CoSimulation> in its description", archive->path);
    if (!kinds[FMI_COSIMULATION])
        return error_invalid(
            error, "%s is for %s only; export it for co-simulation", archive->path,
            fmi_kind_words[kinds[FMI_MODEL_EXCHANGE] ? FMI_MODEL_EXCHANGE : FMI_SCHEDULED]);
    return !archive->description.has_clocks ||
           error_invalid(error,
                         "%s has clocks, and so needs FMI 3's event mode, which isn't supported",
                         archive->path);
}

static bool find_platform(const open_zip *file, fmi_archive *archive, halolife_error *error)
{
    const fmi_description *description = &archive->description;
    char name[PATH_MAX], others[256] = "";
    for (const char *const *platform = platforms; *platform; platform++) {
        snprintf(name, sizeof name, "binaries/%s/%s.so", *platform, description->identifier);
        archive->platform = *platform;
        if (find(file, name) >= 0) return true;
        if (description->version == 3 && platform == platforms) break;
    }
    for (int64_t i = 0; i < file->count; i++) {
        char folder[64], listed[sizeof folder + 2];
        if (sscanf(entry_at(file, i).name, "binaries/%63[^/]", folder) != 1) continue;
        snprintf(listed, sizeof listed, " %s,", folder);
        if (!strstr(others, listed)) strncat(others, listed, sizeof others - strlen(others) - 1);
    }
    return error_invalid(error, "%s has no binary for this platform: it has%s but not %.200s",
                         file->path, *others ? others : " no binaries,", name);
}

bool archive_read(fmi_archive *archive, const char *path, halolife_error *error)
{
    *archive = (fmi_archive){path};
    open_zip file;
    const bool ok = open_checked(&file, path, error) && read_description(&file, archive, error) &&
                    check_kind(archive, error) && find_platform(&file, archive, error);
    archive->fingerprint = file.fingerprint;
    close_zip(&file);
    return ok;
}

void archive_free(fmi_archive *archive)
{
    description_free(&archive->description);
}

// With the cause in errno. An FMU may run programs from among its files.
static bool create_file(const char *directory, const char *name, FILE **stream)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    if (snprintf(path, sizeof path, "%s/%s", directory, name) >= PATH_MAX) return false;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    if (!directory_make(path)) return false;
    *slash = '/';
    if (!slash[1]) return true; // only a directory
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
    *stream = fd < 0 ? NULL : fdopen(fd, "w");
    return *stream;
}

// A tool that is given both a folder and a file in it packs that file twice.
static bool is_repeat(const open_zip *file, zip_stat_t entry)
{
    const int64_t index = zip_name_locate(file->zip, zip_get_name(file->zip, entry.index, 0), 0);
    if (index < 0 || (uint64_t)index == entry.index) return false;
    const zip_stat_t other = entry_at(file, index);
    return other.size == entry.size && other.crc == entry.crc;
}

static bool unpack_entry(const open_zip *file, zip_stat_t entry, const char *directory,
                         halolife_error *error)
{
    if (is_repeat(file, entry)) return true;
    FILE *stream = NULL;
    bool written = create_file(directory, entry.name, &stream), sound = true;
    if (stream) {
        sound = copy_entry(file, entry, stream, error);
        written = !ferror(stream);
        written = fclose(stream) == 0 && written;
    }
    if (written || !sound) return sound;
    if (errno == EEXIST || errno == ENOTDIR || errno == ENAMETOOLONG)
        return error_invalid(error, "%s is damaged: the path %.200s %s", file->path, entry.name,
                             errno == ENAMETOOLONG ? "is too long" : "clashes with another");
    return error_failed(error, "can't unpack %s into %s: %s; TMPDIR can name another place",
                        file->path, directory, strerror(errno));
}

bool archive_unpack(const fmi_archive *archive, const char *directory, halolife_error *error)
{
    open_zip file;
    bool ok = open_checked(&file, archive->path, error) &&
              (file.fingerprint == archive->fingerprint ||
               error_invalid(error, "%s changed while it was being read", archive->path));
    for (int64_t i = 0; ok && i < file.count; i++)
        ok = unpack_entry(&file, entry_at(&file, i), directory, error);
    close_zip(&file);
    return ok;
}
