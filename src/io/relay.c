#include "io/relay.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };

struct stream_relay {
    MPI_Comm comm;
    input_stream *stream;
    int used, count; // of the block; only the last is short
    uint8_t block[BLOCK_BYTES];
};

stream_relay *relay_begin(MPI_Comm comm, input_stream *stream, halolife_error *error)
{
    stream_relay *relay = malloc(sizeof *relay);
    if (!error_agree(comm, relay || error_failed(error, "out of memory"), error)) {
        free(relay);
        return NULL;
    }
    relay->comm = comm;
    relay->stream = stream;
    relay->used = relay->count = BLOCK_BYTES;
    return relay;
}

static bool next_block(stream_relay *relay)
{
    if (relay->count < BLOCK_BYTES) return false;
    if (relay->stream) relay->count = (int)stream_replay(relay->stream, relay->block, BLOCK_BYTES);
    ranks_broadcast(relay->comm, &relay->count, sizeof relay->count, 0);
    ranks_broadcast(relay->comm, relay->block, relay->count, 0);
    relay->used = 0;
    return true;
}

static size_t read_blocks(void *context, uint8_t *bytes, size_t size)
{
    stream_relay *relay = context;
    size_t done = 0;
    while (done < size && (relay->used < relay->count || next_block(relay))) {
        const int part = (int)min64((int64_t)(size - done), relay->count - relay->used);
        memcpy(bytes + done, relay->block + relay->used, part);
        relay->used += part;
        done += part;
    }
    return done;
}

source_feed relay_feed(stream_relay *relay)
{
    return (source_feed){relay, read_blocks};
}

void relay_end(stream_relay *relay)
{
    while (next_block(relay)) continue;
    free(relay);
}
