// Rows going in and out of a field. They are numbered over the board, and are plain (see board.h).
#pragma once

#include "life/backends/tiled/field.h"

// One tile's part of a row, as it lies in a window.
uint64_t rows_get_word(const tile_field *field, int64_t row, int32_t col);
void rows_set_word(tile_field *field, int64_t row, int32_t col, uint64_t word);

void rows_set(tile_field *field, int64_t row, const uint8_t *plain);
void rows_get(const tile_field *field, int64_t row, uint8_t *plain);

// As a back end's live_rows and get_stretch.
row_range rows_live(const tile_field *field, row_range rows);
byte_range rows_get_stretch(const tile_field *field, int64_t row, int64_t from, uint8_t *plain);

void rows_set_cells(tile_field *field, int64_t row, int64_t col, int64_t count); // to life
void rows_clear(tile_field *field, row_range rows);

// Into rows that are dead, from another field of as many columns.
void rows_copy(tile_field *field, const tile_field *from, row_range rows);

int64_t rows_count_alive(const tile_field *field, row_range rows);
