#include "cosim/csv_output.h"

#include "base/mpi/wait.h"
#include "base/text/number.h"
#include "files/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FLUSH_BYTES = 1 << 18, CELL_BYTES = 32 };

static bool fail(const csv_file *csv, int cause, halolife_error *error)
{
    return error_failed(error, "can't write %s: %s", csv->path, strerror(cause));
}

static bool is_only(const char *text, const char *characters)
{
    return !text[strspn(text, characters)];
}

// An apostrophe keeps a spreadsheet from taking a name for a formula, a number or a date.
static void print_name(FILE *stream, const char *asset, const cosim_variable *of, size_t index)
{
    const char *numeric = "0123456789 .,:/eE%$()+-", *special = ",;\"\t\r\n";
    const char first = asset[strspn(asset, " ")];
    const bool guarded = (first && strchr("=+-@'", first)) ||
                         (is_only(asset, numeric) && is_only(of->name, numeric));
    const bool quoted =
        of->shape.dimensions > 1 || strpbrk(asset, special) || strpbrk(of->name, special);
    fprintf(stream, ",%s%s", quoted ? "\"" : "", guarded ? "'" : "");
    for (const char *const *part = (const char *const[]){asset, ".", of->name, NULL}; *part; part++)
        for (const char *c = *part; *c; c++) {
            if (*c == '"') fputc('"', stream);
            fputc(*c, stream);
        }
    size_t stride = of->shape.count;
    for (int i = 0; i < of->shape.dimensions; i++) {
        stride /= of->shape.sizes[i];
        fprintf(stream, "%c%" PRIu64, i ? ',' : '[', index / stride % of->shape.sizes[i] + 1);
    }
    fprintf(stream, "%s%s", of->shape.dimensions ? "]" : "", quoted ? "\"" : "");
}

static bool write_header(csv_file *csv, const cosim_system *system, halolife_error *error)
{
    FILE *stream = fdopen(dup(csv->fd), "w");
    if (!stream) return fail(csv, errno, error);
    size_t cells = 1;
    fputs("time", stream);
    for (size_t i = 0; i < system->recorded_count; i++) {
        const cosim_variable *of = &system->recorded[i];
        for (size_t k = 0; k < of->shape.count; k++, cells++)
            print_name(stream, system->assets[of->asset].name, of, k);
    }
    fputc('\n', stream);
    const bool sound = !ferror(stream);
    if (fclose(stream) != 0 || !sound) return fail(csv, errno, error);
    csv->size = csv->is_file ? lseek(csv->fd, 0, SEEK_CUR) : 0;
    csv->buffer = malloc(FLUSH_BYTES + sizeof(number_words) + cells * CELL_BYTES);
    csv->plain = newlocale(LC_ALL_MASK, "C", NULL);
    return (csv->buffer && csv->plain) || fail(csv, ENOMEM, error);
}

static int release(csv_file *csv)
{
    free(csv->buffer);
    if (csv->plain) freelocale(csv->plain);
    return close(csv->fd);
}

bool csv_open(csv_file *csv, const char *path, const cosim_system *system, halolife_error *error)
{
    replacement file;
    if (!replace_begin(&file, path, error)) return false;
    *csv = (csv_file){path, fcntl(file.fd, F_DUPFD_CLOEXEC, 0), .is_file = true};
    if (replace_end(&file, write_header(csv, system, error), error)) return true;
    release(csv);
    return false;
}

bool csv_open_stream(csv_file *csv, int fd, const cosim_system *system, halolife_error *error)
{
    *csv = (csv_file){"standard output", fcntl(fd, F_DUPFD_CLOEXEC, 0)};
    if (write_header(csv, system, error)) return true;
    release(csv);
    return false;
}

// Prints seconds: exactly for whole microseconds, and otherwise as the double that FMUs are given.
static char *print_time(char *end, const cosim_system *system, int64_t ticks)
{
    const duration_fraction time = system_time(system, ticks);
    const int64_t per_us = system_ticks_per_us(system), us = llabs(time.count) / per_us;
    if (time.count % per_us != 0) return stpcpy(end, number_exact(duration_seconds(time)).text);
    end += sprintf(end, "%s%" PRId64 ".%06" PRId64, time.count < 0 ? "-" : "", us / 1000000,
                   us % 1000000);
    while (end[-1] == '0') end--;
    return end - (end[-1] == '.');
}

static char *print_value(char *end, fmi_type type, const void *values, size_t index)
{
    *end++ = ',';
    if (type == FMI_UINT64)
        return end + sprintf(end, "%" PRIu64, ((const uint64_t *)values)[index]);
    const long double value = values_at(type, values, index);
    if (type > FMI_FLOAT64) return end + sprintf(end, "%" PRId64, (int64_t)value);
    return isnan(value) ? stpcpy(end, "nan") : end + sprintf(end, "%.17g", (double)value);
}

bool csv_add_row(csv_file *csv, const cosim_system *system, int64_t time, const void *const *values,
                 halolife_error *error)
{
    const locale_t own = uselocale(csv->plain);
    char *end = print_time(csv->buffer + csv->used, system, time);
    for (size_t i = 0; i < system->recorded_count; i++)
        for (size_t k = 0; k < system->recorded[i].shape.count; k++)
            end = print_value(end, system->recorded[i].variable->type, values[i], k);
    *end++ = '\n';
    uselocale(own);
    csv->used = end - csv->buffer;
    return csv->used < FLUSH_BYTES || csv_flush(csv, error);
}

bool csv_flush(csv_file *csv, halolife_error *error)
{
    size_t done = 0;
    int failure = 0;
    wait_begin_write();
    while (done < csv->used && !failure) {
        const ssize_t written = write(csv->fd, csv->buffer + done, csv->used - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            failure = errno;
    }
    wait_end_write();
    while (failure && done > 0 && csv->buffer[done - 1] != '\n') done--;
    csv->size += (off_t)done;
    csv->used = 0;
    if (failure && csv->is_file && ftruncate(csv->fd, csv->size) != 0)
        return error_failed(error, "can't write %s, and its last row is cut: %s", csv->path,
                            strerror(failure));
    return !failure || fail(csv, failure, error);
}

bool csv_close(csv_file *csv, halolife_error *error)
{
    int failure = csv->is_file && fsync(csv->fd) != 0 && errno != EINVAL ? errno : 0;
    if (release(csv) != 0 && !failure) failure = errno;
    return !failure || fail(csv, failure, error);
}
