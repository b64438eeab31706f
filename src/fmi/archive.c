#include "fmi/archive.h"

#include "base/mpi/wait.h"
#include "base/os/directory.h"
#include "base/text/number.h"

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

static bool open_file(open_zip *file, const char *path, halolife_error *error)
{
    *file = (open_zip){path};
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) return error_cant_read(error, path);
    if (!S_ISREG(status.st_mode))
        return error_invalid(error, "%s is not a file; an FMU is a zip archive", path);
    int code = ZIP_ER_NOZIP;
    if (status.st_size > 0) file->zip = zip_open(path, ZIP_RDONLY, &code);
    if (file->zip) {
        file->count = zip_get_num_entries(file->zip, 0);
        return true;
    }
    zip_error_t cause;
    zip_error_init_with_code(&cause, code);
    error_set(error, HALOLIFE_INVALID, "%s is damaged, or not an FMU: %s", path,
              zip_error_strerror(&cause));
    zip_error_fini(&cause);
    return false;
}

static int64_t find(const open_zip *file, const char *name)
{
    for (int64_t i = 0; i < file->count; i++)
        if (strcmp(entry_at(file, i).name, name) == 0) return i;
    return -1;
}

// Copies no more than the entry's stated size, which the limits were checked against. A write error
// is left in the stream for the caller.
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
        wait_poll_watchdog();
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

static void add_platform(fmi_contents *contents, const char *folder)
{
    for (int i = 0; i < contents->platform_count; i++)
        if (strcmp(contents->platforms[i], folder) == 0) return;
    if (contents->platform_count < ARCHIVE_MOST_PLATFORMS)
        snprintf(contents->platforms[contents->platform_count++], sizeof *contents->platforms, "%s",
                 folder);
}

// An empty folder isn't listed. A path with backslashes is, since info describes even a faulty FMU.
static fmi_contents list_contents(const open_zip *file)
{
    fmi_contents contents = {0};
    for (int64_t i = 0; i < file->count; i++) {
        const char *name = entry_at(file, i).name;
        char folder[sizeof *contents.platforms], first;
        if (sscanf(name, "binaries%*[/\\]%63[^/\\]%*[/\\]%c", folder, &first) == 2)
            add_platform(&contents, folder);
        contents.has_sources |= sscanf(name, "sources%*[/\\]%c", &first) == 1;
    }
    return contents;
}

static bool is_ours(const fmi_description *description, const char *const *platform)
{
    return *platform && (description->version == 2 || platform == platforms);
}

static void append(char *list, size_t size, const char *word)
{
    const size_t length = strlen(list);
    if (length + strlen(word) + 2 < size) snprintf(list + length, size - length, " %s,", word);
}

static void list_libraries(const open_zip *file, const char *platform, char *list, size_t size)
{
    char folder[64];
    const int length = snprintf(folder, sizeof folder, "binaries/%s/", platform);
    for (int64_t i = 0; i < file->count; i++) {
        const char *name = entry_at(file, i).name, *end = strrchr(name, '.');
        if (strncmp(name, folder, length) == 0 && end && strcmp(end, ".so") == 0)
            append(list, size, name);
    }
}

static bool refuse_binaries(const open_zip *file, const fmi_description *description,
                            const char *wanted, halolife_error *error)
{
    char list[200] = "";
    for (const char *const *platform = platforms; is_ours(description, platform); platform++)
        list_libraries(file, *platform, list, sizeof list);
    if (*list)
        return error_invalid(
            error,
            "%s lacks the library that its modelIdentifier names: it has%s but not %.200s.so",
            file->path, list, description->identifier);
    const fmi_contents contents = list_contents(file);
    if (contents.has_sources && !contents.platform_count)
        return error_invalid(
            error, "%s has only source code; compile it, or export it with a binary for Linux",
            file->path);
    for (int i = 0; i < contents.platform_count; i++)
        append(list, sizeof list, contents.platforms[i]);
    return error_invalid(error, "%s has no binary for this platform: it has%s but not %.200s",
                         file->path, *list ? list : " no binaries,", wanted);
}

static bool find_platform(const open_zip *file, fmi_archive *archive, halolife_error *error)
{
    const fmi_description *description = &archive->description;
    char name[PATH_MAX];
    for (const char *const *platform = platforms; is_ours(description, platform); platform++) {
        snprintf(name, sizeof name, "binaries/%s/%s.so", *platform, description->identifier);
        archive->platform = *platform;
        if (find(file, name) >= 0) return true;
    }
    return refuse_binaries(file, description, name, error);
}

bool archive_read(fmi_archive *archive, const char *path, halolife_error *error)
{
    *archive = (fmi_archive){path};
    open_zip file;
    const bool ok = open_file(&file, path, error) && check_entries(&file, error) &&
                    read_description(&file, archive, error) && check_kind(archive, error) &&
                    find_platform(&file, archive, error);
    archive->fingerprint = file.fingerprint;
    if (file.zip) zip_discard(file.zip);
    return ok;
}

bool archive_inspect(fmi_archive *archive, const char *path, fmi_contents *contents,
                     halolife_error *error)
{
    *archive = (fmi_archive){path};
    open_zip file;
    const bool ok = open_file(&file, path, error) && read_description(&file, archive, error);
    if (ok) {
        *contents = list_contents(&file);
        halolife_error *refusal = &contents->refusal;
        contents->can_run = check_entries(&file, refusal) && check_kind(archive, refusal) &&
                            find_platform(&file, archive, refusal);
    }
    if (file.zip) zip_discard(file.zip);
    return ok;
}

void archive_free(fmi_archive *archive)
{
    pool_free(&archive->description.pool);
}

// Fails with the cause in errno. Files are executable, because an FMU may run programs of its own.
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
    bool ok = open_file(&file, archive->path, error) && check_entries(&file, error) &&
              (file.fingerprint == archive->fingerprint ||
               error_invalid(error, "%s changed while it was being read", archive->path));
    for (int64_t i = 0; ok && i < file.count; i++)
        ok = unpack_entry(&file, entry_at(&file, i), directory, error);
    if (file.zip) zip_discard(file.zip);
    return ok;
}
