#include "cli/print.h"

#include <stdarg.h>

void print_own_message(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "halolife: %s\n", line);
}

void print_json(const cli_job *job, json_t *object)
{
    if (job->rank == 0) {
        json_dumpf(object, stdout, JSON_REAL_PRECISION(9));
        putchar('\n');
    }
    json_decref(object);
}
