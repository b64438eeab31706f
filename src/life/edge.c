#include "life/edge.h"

#include <stdlib.h>

bool edge_make_room(edge_box *box, int64_t words)
{
    if (box->edge && words <= box->room) return true;
    const int64_t room = box->edge ? 2 * words : words;
    strip_edge *edge = realloc(box->edge, sizeof *edge + room * sizeof *edge->words);
    if (edge) box->edge = edge, box->room = room;
    return edge;
}
