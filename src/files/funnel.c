#include "files/funnel.h"

#include "base/integer.h"
#include "files/offset.h"
#include "files/replace.h"

#include <stddef.h>
#include <string.h>

enum { BLOCK_BYTES = 65536, FUNNEL_TAG = 1001 };

// A rank's last block is the one that isn't full.
typedef struct {
    int64_t size;
    char bytes[BLOCK_BYTES];
} text_block;

struct text_funnel {
    MPI_Comm comm;
    const replacement *file; // on rank 0, and else NULL
    int64_t written;
    bool ok; // after a failure, rank 0 still receives all blocks
    halolife_error *error;
    text_block block;
};

static void pass_block(text_funnel *self)
{
    text_block *block = &self->block;
    if (self->file)
        self->ok = self->ok && offset_write(self->file->fd, self->file->path, block->bytes,
                                            block->size, self->written, self->error);
    else
        ranks_send_synchronous(self->comm, block, (int)(offsetof(text_block, bytes) + block->size),
                               0, FUNNEL_TAG);
    self->written += block->size;
    block->size = 0;
}

void funnel_put(text_funnel *funnel, const char *text, size_t size)
{
    text_block *block = &funnel->block;
    for (int64_t part; size > 0; text += part, size -= part) {
        part = min64((int64_t)size, BLOCK_BYTES - block->size);
        memcpy(block->bytes + block->size, text, part);
        block->size += part;
        if (block->size == BLOCK_BYTES) pass_block(funnel);
    }
}

static void write_part_of(text_funnel *self, int rank)
{
    for (bool full = true; full; pass_block(self)) {
        ranks_receive(self->comm, &self->block, sizeof self->block, rank, FUNNEL_TAG);
        full = self->block.size == BLOCK_BYTES;
    }
}

bool funnel_write(MPI_Comm comm, const char *path, funnel_source *source, const void *context,
                  halolife_error *error)
{
    const bool root = ranks_own(comm) == 0;
    replacement file;
    if (!error_agree(comm, !root || replace_begin(&file, path, error), error)) return false;
    text_funnel self = {comm, root ? &file : NULL, .ok = true, .error = error};
    const bool made = source(&self, context);
    pass_block(&self);
    for (int rank = 1; root && rank < ranks_count(comm); rank++) write_part_of(&self, rank);
    const bool ok = error_agree(comm, self.ok && (made || error_no_memory(error)), error);
    return error_agree(comm, root ? replace_end(&file, ok, error) : ok, error);
}
