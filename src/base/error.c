#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(halolife_error *error, halolife_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    for (char *c = error->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f') *c = '?';
    error->status = status;
}
