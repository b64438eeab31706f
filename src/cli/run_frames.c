// Pictures for a film, named by generation so that a resumed run neither skips nor repeats one.
#include "cli/run.h"

#include "io/output.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { FRAME_PATH_SIZE = PATH_MAX + 32 };

static void name_frame(const life_run *run, char path[FRAME_PATH_SIZE])
{
    snprintf(path, FRAME_PATH_SIZE, "%s/frame-%012" PRId64 ".png", run->options.frames,
             run->scene.generation);
}

// Makes each directory on the way to a frame.
static bool make_directories(char *path, halolife_error *error)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return error_invalid(error, "can't make the directory %s: %s", path, strerror(errno));
    }
    return true;
}

bool run_frames_prepare(const life_run *run, halolife_error *error)
{
    const cli_job *job = run->job;
    char path[FRAME_PATH_SIZE];
    name_frame(run, path);
    return error_agree(job->comm, job->rank != 0 || make_directories(path, error), error) &&
           output_check(job->comm, path, error);
}

bool run_frames_write(life_run *run, halolife_error *error)
{
    char path[FRAME_PATH_SIZE];
    name_frame(run, path);
    return output_write(path, run->board, &run->scene, error);
}
