// Preloaded into halolife, this makes one file operation go wrong, as FAULT in the environment
// says.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool asked(const char *fault)
{
    const char *name = getenv("FAULT");
    return name && strstr(name, fault);
}

static int fail(int cause)
{
    errno = cause;
    return -1;
}

int statvfs(const char *restrict file, struct statvfs *restrict buf)
{
    if (asked("no-size")) return fail(ENOSYS);
    int (*real)(const char *, struct statvfs *) = dlsym(RTLD_NEXT, "statvfs");
    return real(file, buf);
}

int fallocate(int fd, int mode, off_t offset, off_t len)
{
    if (asked("no-fallocate")) return fail(EOPNOTSUPP);
    return (int)syscall(SYS_fallocate, fd, mode, offset, len);
}

// On GPFS, a run on another node would not see this lock.
int flock(int fd, int operation)
{
    return asked("other-node") ? 0 : (int)syscall(SYS_flock, fd, operation);
}

int fcntl(int fd, int cmd, ...)
{
    va_list arguments;
    va_start(arguments, cmd);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (asked("no-locks") && (cmd == F_OFD_SETLK || cmd == F_OFD_GETLK)) return fail(ENOSYS);
    return (int)syscall(SYS_fcntl, fd, cmd, argument);
}

static bool is_named(int fd, const char *name)
{
    struct stat open, named;
    return fstat(fd, &open) == 0 && stat(name, &named) == 0 && open.st_ino == named.st_ino;
}

int fsync(int fd)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    struct stat file;
    if (asked("last-rank-sync") && (!rank || strcmp(rank, "1") == 0)) return fail(EIO);
    if (asked("stats-sync") && is_named(fd, "s.csv")) return fail(EIO);
    if (asked("kill")) raise(SIGKILL);
    if (asked("tell") && fstat(fd, &file) == 0)
        fputs(S_ISDIR(file.st_mode) ? "sync-directory\n" : "sync-file\n", stderr);
    return (int)syscall(SYS_fsync, fd);
}

int rename(const char *old, const char *new)
{
    if (asked("tell")) fputs("rename\n", stderr);
    if (asked("stop")) raise(SIGSTOP);
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}
