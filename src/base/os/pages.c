// Huge pages make a sweep several percent faster. All calls of madvise for them are only hints.
#include "base/os/pages.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 // Linux 6.1; older kernels merge pages only in the background
#endif

enum { HUGE_PAGE_BYTES = 2 << 20 };

double pages_filling_bytes(double bytes, int blocks)
{
    return (12 << 20) + fmin(0.1 * bytes, (64 << 20) * (double)blocks);
}

void *pages_map(size_t bytes, int fronts, int blocks)
{
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return NULL;
    // Each front makes a whole huge page resident at its first write, so many fronts cost too much.
    const bool huge = (double)fronts * blocks * HUGE_PAGE_BYTES <=
                      pages_filling_bytes((double)bytes * blocks, blocks);
    madvise(block, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return block;
}

void *pages_map_sparse(size_t bytes)
{
    return pages_map(bytes, INT32_MAX, 1);
}

void pages_unmap(void *block, size_t bytes)
{
    munmap(block, bytes);
}

void pages_touch(void *block, size_t bytes, bool filled)
{
    madvise(block, bytes, MADV_HUGEPAGE);
    const size_t page = sysconf(_SC_PAGESIZE);
    // A read and then a write would fault twice.
    for (size_t at = 0; at < bytes; at += page)
        __atomic_fetch_or((volatile uint8_t *)block + at, 0, __ATOMIC_RELAXED);
    if (filled) madvise(block, bytes, MADV_COLLAPSE);
}

void pages_drop(void *begin, void *end)
{
    const uintptr_t page = sysconf(_SC_PAGESIZE);
    char *first = (char *)begin + -(uintptr_t)begin % page,
         *last = (char *)end - (uintptr_t)end % page;
    if (first < last) madvise(first, last - first, MADV_DONTNEED);
}

// This goes by whole huge pages, because the kernel reuses those at once, but not a part of one.
void pages_move(void *to, void *from, size_t bytes)
{
    for (size_t done = 0, part; done < bytes; done += part) {
        char *source = (char *)from + done;
        part = HUGE_PAGE_BYTES - (uintptr_t)source % HUGE_PAGE_BYTES;
        if (part > bytes - done) part = bytes - done;
        memcpy((char *)to + done, source, part);
        pages_drop(source, source + part);
    }
}
