// Numbers as people write them.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    char text[64];
} number_words;

// To three digits in a decimal unit, such as "512 bytes", "1.25 GB" or "41.9 TB".
number_words number_of_bytes(double bytes);

// To four digits, such as "950", "12.5 million" or "31.84 trillion".
number_words number_rounded(double count);

// In the fewest digits that give the same double back, such as "0.00001". Only a number that would
// take over 40 digits gets an exponent.
number_words number_exact(double number);

// `name` is for the message. A whole number may have an exponent, as in 2.5e3.
bool number_read_whole(const char *name, const char *text, uint64_t low, uint64_t high,
                       uint64_t *value, halolife_error *error);
bool number_read_real(const char *name, const char *text, double low, double high, double *value,
                      halolife_error *error);
