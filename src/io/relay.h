// Handing rank 0's stream to the readers of all ranks, a block at a time.
#pragma once

#include "io/stream.h"

typedef struct stream_relay stream_relay;

// Collective. Only rank 0 has a stream, which it has surveyed. NULL on all ranks on failure.
stream_relay *relay_begin(MPI_Comm comm, input_stream *stream, halolife_error *error);

// Reading from it waits for the other ranks. A rank may stop early, or never start.
source_feed relay_feed(stream_relay *relay);

// Collective. Takes part in the blocks that this rank hasn't read, and frees the relay.
void relay_end(stream_relay *relay);
