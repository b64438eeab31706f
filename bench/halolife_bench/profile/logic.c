// Prints one core's rate of independent logic operations, on vectors of BITS bits.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>

#ifndef BITS
#define BITS 128
#endif
typedef uint64_t vec __attribute__((vector_size(BITS / 8)));

// Keeps a value in a vector register, and hides it so that no operation is folded away.
#ifdef __aarch64__
#define HIDE(v) __asm__ volatile("" : "+w"(v))
#else
#define HIDE(v) __asm__ volatile("" : "+x"(v))
#endif

// With AVX-512, a gate has three inputs.
#if BITS == 512
#define GATE(v, other) __asm__("vpternlogq $0x96, %1, %1, %0" : "+x"(v) : "x"(other))
#else
#define GATE(v, other) ((v) ^= (other))
#endif

int main(void)
{
    // Enough chains to fill four units with a latency of two, and few enough for 16 registers.
    enum { LOOPS = 5000000, CHAINS = 12, REPEATS = 20 };
    double fastest = 1e9;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = omp_get_wtime();
        vec chains[CHAINS] = {0}, other = {1};
        HIDE(other);
        for (long i = 0; i < LOOPS; i++) {
#pragma GCC unroll 12
            for (int k = 0; k < CHAINS; k++) {
                vec next = chains[k];
                GATE(next, other);
                HIDE(next);
                chains[k] = next;
            }
        }
        double seconds = omp_get_wtime() - start;
        if (seconds < fastest) fastest = seconds;
    }
    printf("%.4g\n", (double)LOOPS * CHAINS / fastest);
}
