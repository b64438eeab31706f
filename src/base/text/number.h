// Numbers as people write them, without an exponent.
#pragma once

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
