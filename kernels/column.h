// Template: what a circuit takes and gives. It is also OpenCL C. The including file defines vec.

typedef struct {
    vec lo, hi; // the count of a cell and of those above and below it
    vec cell;
} column;

typedef struct {
    vec b, c;
} cell_pair;
