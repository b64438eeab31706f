#include "base/size.h"

#include <stdio.h>

size_words size_text(double bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB", "ZB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++) bytes /= 1000;
    size_words words;
    snprintf(words.text, sizeof words.text, bytes < 999.5 ? "%.3g %s" : "%.0f %s", bytes,
             units[unit]);
    return words;
}
