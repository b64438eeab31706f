// The stated baseline: what a careful programmer writes first. One bit per cell, two
// boards, one generation per sweep, vectorised by the compiler, rows split by OpenMP.
// Usage: baseline ROWS COLS GENERATIONS   (COLS a multiple of 64). Prints cell updates/s.
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t word;
enum { PAD = 8 };

static inline word west(const word *r, long j)
{
    return r[j] << 1 | r[j - 1] >> 63;
}
static inline word east(const word *r, long j)
{
    return r[j] >> 1 | r[j + 1] << 63;
}
static inline word majority(word a, word b, word c)
{
    return (a & b) | (c & (a ^ b));
}

static void step_row(word *restrict out, const word *up, const word *mid, const word *down, long n)
{
#pragma omp simd
    for (long j = 0; j < n; j++) {
        word u0 = west(up, j) ^ up[j] ^ east(up, j), u1 = majority(west(up, j), up[j], east(up, j));
        word d0 = west(down, j) ^ down[j] ^ east(down, j);
        word d1 = majority(west(down, j), down[j], east(down, j));
        word m0 = west(mid, j) ^ east(mid, j), m1 = west(mid, j) & east(mid, j);
        word ones = u0 ^ m0 ^ d0, carry = majority(u0, m0, d0);
        word exactly_one_pair = (carry ^ u1 ^ m1 ^ d1) & ~((carry & u1) | (m1 & d1));
        out[j] = exactly_one_pair & (ones | mid[j]);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) return 2;
    long rows = atol(argv[1]), n = atol(argv[2]) / 64, generations = atol(argv[3]), pitch = n + PAD;
    word *now = calloc((rows + 3) * pitch, sizeof(word)),
         *next = calloc((rows + 3) * pitch, sizeof(word));
    if (!now || !next) exit(1);
    now += pitch + PAD, next += pitch + PAD;

    word x = 88172645463325252u;
    for (long y = 0; y < rows; y++)
        for (long j = 0; j < n; j++) {
            x ^= x << 13, x ^= x >> 7, x ^= x << 17;
            now[y * pitch + j] = next[y * pitch + j] = x;
        }

    double start = omp_get_wtime();
    for (long g = 0; g < generations; g++) {
#pragma omp parallel for
        for (long y = 0; y < rows; y++)
            step_row(next + y * pitch, now + (y - 1) * pitch, now + y * pitch,
                     now + (y + 1) * pitch, n);
        word *old = now;
        now = next, next = old;
    }
    double seconds = omp_get_wtime() - start;

    long population = 0;
    for (long i = 0; i < rows * pitch; i++) population += __builtin_popcountll(now[i]);
    fprintf(stderr, "population %ld\n", population);
    printf("%.4g\n", 64.0 * (double)(n * rows * generations) / seconds);
    free(now - pitch - PAD);
    free(next - pitch - PAD);
}
