#include "files/pipe.h"

#include "base/mpi/wait.h"
#include "base/text/scan.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// The descriptor that the path stands for, or -1. The shell's <(command) is such a path.
static int named_descriptor(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0) return STDIN_FILENO;
    int64_t number;
    const bool named = (scan_word(&path, "/dev/fd/") || scan_word(&path, "/proc/self/fd/")) &&
                       scan_integer(&path, 0, INT_MAX, &number) && !*path;
    return named ? (int)number : -1;
}

bool pipe_is_meant(const char *path)
{
    struct stat status;
    return named_descriptor(path) >= 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool pipe_is_standard_input(const char *path)
{
    return named_descriptor(path) == STDIN_FILENO;
}

const char *pipe_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool parent_has_argument(const char *path)
{
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/cmdline", getppid());
    FILE *words = fopen(name, "re");
    if (!words) return false;
    char *word = NULL;
    size_t size = 0;
    bool found = false;
    while (!found && getdelim(&word, &size, '\0', words) > 0) {
        const char *equals = strchr(word, '=');
        found = strcmp(equals ? equals + 1 : word, path) == 0;
    }
    free(word);
    fclose(words);
    return found;
}

// Open MPI's mpirun doesn't pass the shell's descriptors on. But a rank on mpirun's node is its
// child, and can open them through /proc if the same path is on mpirun's command line.
static int open_in_parent(const char *path, int number, halolife_error *error)
{
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/fd/%d", getppid(), number);
    const int fd = parent_has_argument(path) ? open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd < 0)
        error_set(error, HALOLIFE_INVALID,
                  "can't read %s: it isn't open in rank 0, as when a launcher doesn't pass it on; "
                  "pipe the pattern into --input - instead",
                  path);
    return fd;
}

int pipe_open(const char *path, halolife_error *error)
{
    const int number = named_descriptor(path);
    // A close-on-exec descriptor can't have been inherited: MPI has opened it under a free number.
    const bool inherited = number >= 0 && fcntl(number, F_GETFD) == 0;
    if (!inherited && number > STDIN_FILENO) return open_in_parent(path, number, error);
    if (!inherited && number == STDIN_FILENO) {
        error_set(error, HALOLIFE_INVALID, "can't read standard input: it is closed");
        return -1;
    }
    // A file is opened anew, to be read from its start. A socket, as from ssh, can't be opened.
    struct stat status;
    const bool is_file =
        strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const int fd = inherited && !is_file ? fcntl(number, F_DUPFD_CLOEXEC, 0)
                                         : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) (void)error_cant_read(error, path);
    return fd;
}

static void *discard(void *unused)
{
    char bytes[1 << 14];
    for (ssize_t count; (count = read(STDIN_FILENO, bytes, sizeof bytes)) != 0;)
        if (count < 0 && errno != EINTR) break;
    return unused;
}

// srun sends its input to every task, and sends no more once one of them has fallen behind. So a
// thread drains it, while the rank waits for rank 0. The thread ends with the input or the process.
bool pipe_discard_standard_input(halolife_error *error)
{
    struct stat status;
    if (HALOLIFE_SIMULATED || !getenv("SLURM_STEP_ID") || fstat(STDIN_FILENO, &status) != 0 ||
        !S_ISFIFO(status.st_mode))
        return true;
    int level;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_FUNNELED)
        return error_invalid(error,
                             "standard input under srun needs MPI_THREAD_FUNNELED, which "
                             "MPI_Init_thread didn't provide; use srun --input=0, or a file");
    pthread_t thread;
    if (pthread_create(&thread, NULL, discard, NULL) == 0) pthread_detach(thread);
    return true;
}
