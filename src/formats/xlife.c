#include "formats/xlife.h"

#include "base/text/scan.h"

#include <ctype.h>

// How many numbers the text is, or -1 if it has anything else.
static int count_numbers(const char *text)
{
    int count = 0;
    for (int64_t number; scan_integer(&text, INT64_MIN, INT64_MAX, &number);) count++;
    return scan_end(text) ? count : -1;
}

xlife_line xlife_classify(const char *line)
{
    if (!line[1] || (line[2] && !isblank((unsigned char)line[2]))) return XLIFE_OTHER;
    const char *name = line + 2 + strspn(line + 2, " \t");
    const int numbers = count_numbers(name);
    const int after_name = *name ? count_numbers(name + strcspn(name, " \t")) : -1;
    switch (line[1]) {
    case 'A': return numbers == 0 ? XLIFE_LIST : XLIFE_OTHER;
    case 'R': return numbers == 0 || numbers == 2 ? XLIFE_LIST : XLIFE_OTHER;
    case 'D': return numbers == 0 ? XLIFE_CHAIN : XLIFE_OTHER;
    case 'B': return after_name == 0 ? XLIFE_DEFINITION : XLIFE_OTHER;
    case 'I': return after_name >= 0 ? XLIFE_INCLUDE : XLIFE_OTHER;
    case 'U': return after_name == 0 ? XLIFE_RULE : XLIFE_OTHER;
    default: return XLIFE_OTHER;
    }
}
