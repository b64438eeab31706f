// The arithmetic ceiling of one AVX-512 core: its three-input logic rate, as cell updates/s
// at 8 operations per 512 cells with free loads and stores.
#include <omp.h>
#include <stdio.h>

#define OP(r) "vpternlogq $0x96, %%zmm30, %%zmm31, %%zmm" #r "\n"

int main(void)
{
    enum { LOOPS = 5000000, OPS = 16 };
    double fastest = 1e9;
    for (int repeat = 0; repeat < 20; repeat++) {
        double start = omp_get_wtime();
        for (long i = 0; i < LOOPS; i++)
            __asm__ volatile(OP(14) OP(15) OP(16) OP(17) OP(18) OP(19) OP(20) OP(21) OP(22) OP(23)
                                 OP(24) OP(25) OP(26) OP(27) OP(28) OP(29)::
                                     : "xmm14", "xmm15");
        double seconds = omp_get_wtime() - start;
        if (seconds < fastest) fastest = seconds;
    }
    printf("%.4g\n", (double)LOOPS * OPS / fastest * 512 / 8);
}
