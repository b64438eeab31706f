// Which of some names a user most likely meant.
#pragma once

// Starts zeroed, but for the first.
typedef struct {
    const char *typed;
    const char *best; // NULL until a name has been considered
    int distance;
} nearest_name;

// Keeps the pointer.
void nearest_consider(nearest_name *nearest, const char *name);

typedef struct {
    char text[256];
} nearest_words;

// The end of a refusal, such as "; the nearest is temperature". Empty if there was no name.
nearest_words nearest_hint(const nearest_name *nearest);
