#include "cli/print.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void print_own_message(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "halolife: %s\n", line);
}

void print_json_after(const cli_job *job, const char *members, json_t *object)
{
    char *text = job->rank == 0 ? json_dumps(object, JSON_REAL_PRECISION(9)) : NULL;
    if (text) printf("{%s%s\n", members, text + 1);
    free(text);
    json_decref(object);
}

json_t *print_name_as_json(const char *name)
{
    if (!name) return json_null();
    json_t *string = json_string(name);
    if (string) return string;
    char mended[3 * PATH_MAX + 1], *end = mended;
    for (size_t i = 0; name[i] && i < PATH_MAX; i++)
        end = isascii(name[i]) ? mempcpy(end, name + i, 1) : stpcpy(end, "\xef\xbf\xbd");
    return json_stringn(mended, end - mended);
}

bool print_flush(halolife_error *error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_failed(error, "can't write standard output: %s", strerror(errno));
}
