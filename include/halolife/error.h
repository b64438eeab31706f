// How halolife's functions fail: they return false or NULL and fill in a halolife_error.
// The library never prints and never exits.
#ifndef HALOLIFE_ERROR_H
#define HALOLIFE_ERROR_H

// The values are the exit codes of the halolife program.
typedef enum {
    HALOLIFE_OK = 0,
    HALOLIFE_FAILED = 1,  // something went wrong while running
    HALOLIFE_INVALID = 2, // a bad argument or input, refused before any work
} halolife_status;

typedef struct {
    halolife_status status;
    char message[1020]; // one line that names the cause
} halolife_error;

#endif
