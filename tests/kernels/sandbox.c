// sandbox never|apart COMMAND...: runs a command under a limit on executable memory. With `never`,
// memory can't become executable, as under systemd's MemoryDenyWriteExecute. With `apart`, asking
// for memory that is both writable and executable kills the process.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3) return 2;
    const int never = strcmp(argv[1], "never") == 0, both = PROT_WRITE | PROT_EXEC;
    const unsigned refusal = never ? SECCOMP_RET_ERRNO | EPERM : SECCOMP_RET_KILL_PROCESS;
    const unsigned calls[][2] = {{SYS_mmap, both}, {SYS_mprotect, never ? PROT_EXEC : both}};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return 3;
    for (int i = 0; i < 2; i++) {
        struct sock_filter steps[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i][0], 0, 4),
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
            BPF_STMT(BPF_ALU | BPF_AND | BPF_K, calls[i][1]),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i][1], 0, 1),
            BPF_STMT(BPF_RET | BPF_K, refusal),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
        if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) return 3;
    }
    execvp(argv[2], argv + 2);
    return 4;
}
