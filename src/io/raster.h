// A board's plain rows in a file, which all ranks and their threads read or write at once.
//
// No two ranks write into one page. NFS sends whole pages, so each would overwrite the other's part
// with stale bytes, and on Lustre they would fight for the page's lock. A band's bytes before its
// first page boundary therefore go to the rank in whose band that page begins.
#pragma once

#include "life/board.h"

enum { RASTER_PAGE_BYTES = 64 << 10 }; // the largest that Linux has

typedef struct {
    const char *path; // for messages
    const life_board *board;
    int fd;
    int64_t offset;                  // of row 0; what comes before it is rank 0's to write
    uint8_t head[RASTER_PAGE_BYTES]; // what another rank will write for this one
} raster_file;

// A row's offset in the file. `row` may be the number of rows.
int64_t raster_row_offset(const raster_file *raster, int64_t row);

// Any thread may call these, for rows of this rank's band.
bool raster_read(const raster_file *raster, int64_t first, int64_t count, uint8_t *rows,
                 halolife_error *error);
bool raster_write(raster_file *raster, int64_t first, int64_t count, const uint8_t *rows,
                  halolife_error *error);

// Rank 0 writes the header, which has `offset` bytes.
bool raster_write_header(const raster_file *raster, const char *header, halolife_error *error);

// Collective, after each rank has written its band or failed to, as `ok` says. Completes the pages
// that bands share, and syncs. Returns this rank's outcome.
bool raster_finish(raster_file *raster, bool ok, halolife_error *error);
