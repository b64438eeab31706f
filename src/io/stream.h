// Reading a pipe twice. The first reading copies it to a temporary file that has no name.
#pragma once

#include "formats/pattern.h"

typedef struct input_stream input_stream;

// For a path that pipe_is_meant accepts, which must outlive the stream. NULL on failure.
input_stream *stream_open(const char *path, halolife_error *error);
void stream_close(input_stream *stream); // takes NULL

// Like pattern_read, and once only. Refuses a stream that seems to have no end.
bool stream_survey(input_stream *stream, pattern_pass pass, pattern_facts *facts,
                   halolife_error *error);

// After that, the same bytes again. The count is short at their end, or after a fault.
size_t stream_replay(input_stream *stream, uint8_t *bytes, size_t size);
