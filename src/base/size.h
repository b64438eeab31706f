// Amounts of memory and disk, for messages.
#pragma once

typedef struct {
    char text[32];
} size_words;

// To three digits in a decimal unit, such as "512 bytes", "1.25 GB" or "41.9 TB".
size_words size_text(double bytes);
