#include "base/text/nearest.h"

#include "base/integer.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MOST_COMPARED = 200 }; // bytes of a name

// The fewest insertions, deletions and changes of a byte, and swaps of two neighbours. Each costs
// 2, and a change of case alone 1.
static int edit_distance(const char *a, const char *b)
{
    const int rows = (int)strnlen(a, MOST_COMPARED), cols = (int)strnlen(b, MOST_COMPARED);
    int costs[3][MOST_COMPARED + 1];
    for (int j = 0; j <= cols; j++) costs[0][j] = 2 * j;
    for (int i = 0; i < rows; i++) {
        const int *older = costs[(i + 2) % 3], *old = costs[i % 3];
        int *row = costs[(i + 1) % 3];
        row[0] = old[0] + 2;
        for (int j = 0; j < cols; j++) {
            const int change =
                (a[i] != b[j]) + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            row[j + 1] = (int)min64(old[j] + change, min64(row[j], old[j + 1]) + 2);
            if (i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j])
                row[j + 1] = (int)min64(row[j + 1], older[j - 1] + 2);
        }
    }
    return costs[rows % 3][cols];
}

void nearest_consider(nearest_name *nearest, const char *name)
{
    // An abbreviation is nearer than any two edits: "temp" means "temperature", and not "time".
    const bool begins = strncasecmp(name, nearest->typed, strlen(nearest->typed)) == 0;
    const int edits = edit_distance(nearest->typed, name);
    const int distance = begins ? (int)min64(edits, 3) : edits;
    if (nearest->best && distance >= nearest->distance) return;
    nearest->best = name;
    nearest->distance = distance;
}

nearest_words nearest_hint(const nearest_name *nearest)
{
    nearest_words words = {""};
    if (nearest->best)
        snprintf(words.text, sizeof words.text, "; the nearest is %.200s", nearest->best);
    return words;
}
