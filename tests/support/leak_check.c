// Linked into every program of an ASan build, this keeps LeakSanitizer's reports to our own leaks.
#include <dlfcn.h>
#include <halolife/sync.h>
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker and the sanitizer ask for these names

// A suppression hides every leak with that library anywhere in its stack. So none may name a
// library that calls our code, such as OpenMP's, or that allocates for it, such as libc.
const char *__lsan_default_suppressions(void)
{
    return "leak:libpmix.so\n" // in a thread of its own, which MPI starts
           "leak:libLLVM\n"    // PoCL's compiler
           "leak:libstdc++.so\n";
}

// MPI leaks as it starts and ends, partly through libc. None of our code runs within these calls.
int __real_MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int __wrap_MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __lsan_disable();
    const int code = __real_MPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return code;
}

int __real_MPI_Finalize(void);
int __wrap_MPI_Finalize(void)
{
    __lsan_disable();
    const int code = __real_MPI_Finalize();
    __lsan_enable();
    return code;
}

// After a stall, the library keeps its memory and communicators, as its header says. The search
// for other leaks then happens here, in place of the one at the exit.
bool __real_halolife_sync_destroy(halolife_sync *sync);
bool __wrap_halolife_sync_destroy(halolife_sync *sync)
{
    if (__real_halolife_sync_destroy(sync)) return true;
    __lsan_ignore_object(sync);
    __lsan_do_leak_check();
    return false;
}

// NOLINTEND(bugprone-reserved-identifier)

// Libraries stay loaded. Otherwise, all that MPI's components point to would look lost.
int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
