// In each round, every thread makes one block, and the ranks then learn where theirs go. Two nodes
// that write one page of an NFS file can undo each other's work. So a rank writes only whole pages,
// and sends the two ends of its text to rank 0.
#include "files/ordered.h"

#include "base/integer.h"
#include "base/mpi/wait.h"
#include "files/offset.h"
#include "files/replace.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

typedef struct {
    int64_t begin, end;
} byte_span;

typedef struct {
    byte_span spans[2];
    char bytes[2][PAGE_BYTES];
} loose_ends;

typedef struct {
    MPI_Comm comm;
    int rank, ranks, threads;
    const ordered_text *text;
    char *buffers;                   // a block's room for each thread
    int64_t *sizes, *sizes_of_ranks; // in this round
    const replacement *file;         // NULL for a stream
    int64_t written;
} text_writer;

static bool make_blocks(text_writer *self, int64_t first, halolife_error *error)
{
    const ordered_text *text = self->text;
    bool ok = true;
#pragma omp parallel for num_threads(self->threads) schedule(static, 1)
    for (int i = 0; i < self->threads; i++) {
        halolife_error cause;
        char *buffer = self->buffers + i * text->block_bytes;
        self->sizes[i] =
            first + i < text->blocks ? text->make(text->context, first + i, buffer, &cause) : 0;
        if (self->sizes[i] >= 0) continue;
#pragma omp critical(ordered_error)
        ok = false, *error = cause;
    }
    wait_poll_watchdog();
    return ok;
}

// Of this rank's text, which begins at `at`, puts a span into the file, or else into `copy`.
static bool put_span(const text_writer *self, int64_t at, byte_span span, char *copy,
                     halolife_error *error)
{
    for (int i = 0; i < self->threads; at += self->sizes[i++]) {
        const int64_t begin = max64(at, span.begin),
                      size = min64(at + self->sizes[i], span.end) - begin;
        if (size <= 0) continue;
        const char *bytes = self->buffers + i * self->text->block_bytes + (begin - at);
        if (copy)
            memcpy(copy + (begin - span.begin), bytes, size);
        else if (!offset_write_through(self->file->fd, self->file->path, bytes, size, begin, error))
            return false;
    }
    return true;
}

// Collective, but gives this rank's outcome.
static bool write_round(text_writer *self, halolife_error *error)
{
    int64_t own = 0, at = self->written;
    for (int i = 0; i < self->threads; i++) own += self->sizes[i];
    ranks_gather(self->comm, &own, sizeof own, self->sizes_of_ranks);
    for (int rank = 0; rank < self->ranks; rank++) {
        if (rank < self->rank) at += self->sizes_of_ranks[rank];
        self->written += self->sizes_of_ranks[rank];
    }
    const int64_t first_page = min64(at + own, PAGE_BYTES * divide_up(at, PAGE_BYTES));
    const byte_span pages = {first_page, max64(first_page, (at + own) / PAGE_BYTES * PAGE_BYTES)};
    loose_ends ends = {{{at, pages.begin}, {pages.end, at + own}}};
    for (int i = 0; i < 2; i++) put_span(self, at, ends.spans[i], ends.bytes[i], error);
    bool ok = put_span(self, at, pages, NULL, error);

    if (self->rank > 0 && own) ranks_send(self->comm, &ends, sizeof ends, 0, 0);
    for (int rank = 0; self->rank == 0 && rank < self->ranks; rank++) {
        if (!self->sizes_of_ranks[rank]) continue;
        if (rank > 0) ranks_receive(self->comm, &ends, sizeof ends, rank, 0);
        for (int i = 0; i < 2; i++)
            ok = ok &&
                 offset_write(self->file->fd, self->file->path, ends.bytes[i],
                              ends.spans[i].end - ends.spans[i].begin, ends.spans[i].begin, error);
    }
    return ok;
}

static bool write_file(text_writer *self, const char *path, halolife_error *error)
{
    replacement file;
    if (!replace_begin_shared(self->comm, &file, path, error)) return false;
    self->file = &file;
    self->written = (int64_t)strlen(self->text->header);
    const int before = ranks_sum_before(self->comm, self->threads);
    int all = self->threads;
    ranks_reduce(self->comm, &all, 1, MPI_INT, MPI_SUM);
    bool ok =
        self->rank > 0 || offset_write(file.fd, path, self->text->header, self->written, 0, error);
    for (int64_t first = 0; first < self->text->blocks; first += all) {
        ok = error_agree(self->comm, ok && make_blocks(self, first + before, error), error);
        if (!ok) break;
        ok = write_round(self, error);
    }
    ok = ok && (self->rank == 0 || fsync(file.fd) == 0 || error_cant_write(error, path));
    self->file = NULL;
    return replace_end_shared(self->comm, &file, ok, error);
}

static bool print_text(text_writer *self, const char *path, FILE *out, halolife_error *error)
{
    fputs(self->text->header, out);
    for (int64_t first = 0; first < self->text->blocks; first += self->threads) {
        if (!make_blocks(self, first, error)) return false;
        for (int i = 0; i < self->threads; i++)
            fwrite(self->buffers + i * self->text->block_bytes, 1, self->sizes[i], out);
        if (fflush(out) != 0) return error_cant_write(error, path);
    }
    return true;
}

bool ordered_write(MPI_Comm comm, const char *path, FILE *out, const ordered_text *text,
                   int threads, halolife_error *error)
{
    text_writer self = {comm, ranks_own(comm), ranks_count(comm), threads, text};
    self.buffers = malloc(threads * text->block_bytes);
    self.sizes = calloc(threads + self.ranks, sizeof *self.sizes);
    bool ok = error_agree(comm, (self.buffers && self.sizes) || error_no_memory(error), error);
    if (ok) {
        self.sizes_of_ranks = self.sizes + threads;
        ok = out ? error_agree(comm, self.rank > 0 || print_text(&self, path, out, error), error)
                 : write_file(&self, path, error);
    }
    free(self.buffers);
    free(self.sizes);
    return ok;
}
