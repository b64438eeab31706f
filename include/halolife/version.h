// The version of these headers, and that of the library in use, which may be a later one.
#ifndef HALOLIFE_VERSION_H
#define HALOLIFE_VERSION_H

#define HALOLIFE_VERSION_MAJOR 1
#define HALOLIFE_VERSION_MINOR 6
#define HALOLIFE_VERSION_PATCH 0
#define HALOLIFE_VERSION "1.6.0"

#ifdef __cplusplus
extern "C" {
#endif

// In the form of HALOLIFE_VERSION. From any thread, with or without MPI.
const char *halolife_version(void);

#ifdef __cplusplus
}
#endif

#endif
