// The lines that only Xlife's format has. Other formats use the same letters for comments.
#pragma once

typedef enum {
    XLIFE_OTHER,
    XLIFE_LIST,       // #A, #R or #R x y: listed cells follow
    XLIFE_CHAIN,      // #D: so do these, each as a step from the last
    XLIFE_DEFINITION, // #B name: a part that reaches to #E
    XLIFE_INCLUDE,    // #I name, then up to five numbers
    XLIFE_RULE,       // #U name
} xlife_line;

// Of a line that begins with '#' and has no line end.
xlife_line xlife_classify(const char *line);
