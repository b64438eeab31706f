// Starting a board from a pattern or a snapshot, in whatever format its first lines reveal.
#pragma once

#include "formats/arrange.h"
#include "life/board.h"

typedef struct input_file input_file;

// The metadata of a board that has no file, such as a soup, from the request alone.
bool input_blank_metadata(const input_request *request, life_metadata *metadata,
                          halolife_error *error);

// Collective. Works out the board that the file and the request call for; NULL on all ranks if not.
// The path must outlive the result. It may be a pipe, or "-" for rank 0's standard input.
input_file *input_open(MPI_Comm comm, const char *path, const input_request *request,
                       life_metadata *metadata, halolife_error *error);

input_warnings input_describe_warnings(const input_file *input);

// The memory that input_load needs in each rank, beyond small buffers.
int64_t input_load_bytes(const input_file *input);

// Roughly how many tiles the pattern touches, or 0 if it fills the board like a soup.
double input_count_tiles(const input_file *input);

// Collective. Refuses what input_load would, as far as that shows without reading the cells again.
bool input_check(MPI_Comm comm, const input_file *input, halolife_error *error);

// Collective. Puts the file's cells on an empty board with the metadata from input_open.
bool input_load(input_file *input, life_board *board, halolife_error *error);

void input_close(input_file *input); // takes NULL
