/* Viterbi and forward-backward as textbooks give them, with no checks and no bound: the peers of chain.rs.
 * It reads a problem from standard input, and prints the least cost and the seconds that each takes. */
#define _POSIX_C_SOURCE 199309L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgmath.h>
#include <time.h>

enum { DENSE, BANDED, SPARSE };

static struct {
    uint32_t layout, labels, frames, per_step, entries, reach, lag;
} size;
static uint16_t *counts, (*pairs)[2], *back, *path;
static uint32_t *starts;
static REAL *costs, *transitions, *rows, *weights, *alphas, least;

static void *input(size_t count, size_t width) {
    void *array = calloc(count + 1, width);
    if (!array || fread(array, width, count, stdin) != count) exit(1);
    return array;
}

/* With `by_rows`, the loops of a dense or banded step are in the order that compilers can vectorise. */
static inline void step(int by_rows, int m, int n, const REAL *restrict table, const REAL *restrict old,
                        REAL *restrict new, uint16_t *restrict from) {
    const int reach = size.reach;
    if (by_rows) {
        for (int b = 0; b < n; b++) new[b] = INFINITY;
        for (int a = 0; a < m && size.layout == DENSE; a++)
            for (int b = 0; b < n; b++) {
                REAL sum = old[a] + table[a * n + b];
                from[b] = sum < new[b] ? a : from[b], new[b] = sum < new[b] ? sum : new[b];
            }
        for (int rise = reach; rise >= 0 && size.layout == BANDED; rise--)
            for (int b = rise; b < n; b++) {
                REAL sum = old[b - rise] + table[rise * m + b - rise];
                from[b] = sum < new[b] ? b - rise : from[b], new[b] = sum < new[b] ? sum : new[b];
            }
        return;
    }
#define COLUMNS(loop, a, cost)                                \
    for (int b = 0; b < n; b++) {                             \
        REAL best = INFINITY;                                 \
        int label = 0;                                        \
        loop if (old[a] + cost < best) best = old[a] + cost, label = a; \
        new[b] = best, from[b] = label;                       \
    }
    if (size.layout == DENSE) COLUMNS(for (int a = 0; a < m; a++), a, table[a * n + b])
    if (size.layout == BANDED) COLUMNS(for (int a = b < reach ? 0 : b - reach; a <= b; a++), a, table[(b - a) * m + a])
    if (size.layout == SPARSE) COLUMNS(for (uint32_t i = starts[b]; i < starts[b + 1]; i++), pairs[i][0], table[i])
}

static int cheapest(const REAL *scores, int count) {
    int best = 0;
    for (int b = 1; b < count; b++) best = scores[b] < scores[best] ? b : best;
    return best;
}

/* With a lag, it labels a frame at each step, and shifts the scores as an endless stream must. */
static inline void viterbi(int by_rows, size_t lag) {
    REAL *old = rows, *new = rows + size.labels;
    const REAL *cost = costs, *table = transitions;
    for (int b = 0; b < counts[0]; b++) old[b] = *cost++;
    for (size_t t = 1; t < size.frames; t++) {
        const int m = counts[t - 1], n = counts[t];
        step(by_rows, m, n, table, old, new, back + t * size.labels);
        for (int b = 0; b < n; b++) new[b] += *cost++;
        if (size.per_step) table += m * n;
        REAL *swap = old;
        old = new, new = swap;
        if (!lag || t < lag) continue;
        int label = cheapest(old, n);
        const REAL shift = old[label];
        for (int b = 0; b < n; b++) old[b] -= shift;
        for (size_t u = t; u > t - lag; u--) label = back[u * size.labels + label];
        path[t - lag] = label;
    }
    if (lag) return;
    int label = cheapest(old, counts[size.frames - 1]);
    least = old[label];
    for (size_t t = size.frames; t--; label = back[t * size.labels + label]) path[t] = label;
}

/* Rabiner's scaled recursions on dense tables. A weight that underflows is lost. */
static void forward_backward(void) {
    const size_t labels = size.labels;
    const REAL *cost = costs, *table = weights;
    for (size_t i = 0; i < size.entries; i++) weights[i] = exp(-transitions[i]);
    for (size_t t = 0; t < size.frames; t++) {
        const int m = t ? counts[t - 1] : 0, n = counts[t];
        REAL *restrict alpha = alphas + 2 * t * labels, total = 0;
        for (int b = 0; b < n; b++) alpha[b] = !t;
        for (int a = 0; a < m; a++)
            for (int b = 0; b < n; b++) alpha[b] += (alpha - 2 * labels)[a] * table[a * n + b];
        for (int b = 0; b < n; b++) total += alpha[b] *= alpha[labels + b] = exp(-*cost++);
        for (int b = 0; b < n; b++) alpha[b] /= total, alpha[labels + b] /= total;
        least -= log(total);
        if (size.per_step) table += m * n;
    }
    REAL *beta = rows, *ahead = rows + labels;
    for (size_t b = 0; b < labels; b++) beta[b] = 1;
    for (size_t t = size.frames - 1; t; t--) {
        const int m = counts[t - 1], n = counts[t];
        REAL *alpha = alphas + 2 * (t - 1) * labels;
        if (size.per_step) table -= m * n;
        for (int b = 0; b < n; b++) ahead[b] = beta[b] * alpha[3 * labels + b];
        for (int a = 0; a < m; a++) {
            REAL sum = 0;
            for (int b = 0; b < n; b++) sum += table[a * n + b] * ahead[b];
            alpha[a] *= beta[a] = sum;
        }
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

/* Prints the shortest of several runs. */
#define TIME(call)                                    \
    do {                                              \
        double shortest = INFINITY;                   \
        for (int round = 0; round < 15; round++) {    \
            const double start = now();               \
            call;                                     \
            shortest = fmin(shortest, now() - start); \
        }                                             \
        printf("%g ", shortest);                      \
    } while (0)

int main(void) {
    if (fread(&size, sizeof size, 1, stdin) != 1) return 1;
    size_t length = 0, cells = (size_t)size.frames * size.labels;
    counts = input(size.frames, sizeof *counts);
    for (size_t t = 0; t < size.frames; t++) length += counts[t];
    costs = input(length, sizeof(REAL)), transitions = input(size.entries, sizeof(REAL));
    pairs = input(size.layout == SPARSE ? size.entries : 0, sizeof *pairs);
    back = calloc(cells, sizeof *back), path = calloc(size.frames, sizeof *path);
    rows = calloc(2 * size.labels, sizeof(REAL)), alphas = calloc(2 * cells, sizeof(REAL));
    weights = calloc(size.entries, sizeof(REAL)), starts = calloc(size.labels + 1, sizeof *starts);
    if (!back || !path || !rows || !alphas || !weights || !starts) return 1;
    /* The pairs come by columns. */
    for (size_t i = 0; i < size.entries && size.layout == SPARSE; i++) starts[pairs[i][1] + 1]++;
    for (size_t b = 0; b < size.labels; b++) starts[b + 1] += starts[b];

    for (int by_rows = 0; by_rows < 2; by_rows++) {
        TIME(viterbi(by_rows && size.layout != SPARSE, 0));
        TIME(viterbi(by_rows && size.layout != SPARSE, size.lag));
    }
    printf("%.17g ", (double)least);
    if (size.layout == DENSE) TIME(forward_backward());
    return path[0] >= size.labels || !isfinite(least + alphas[0]);
}
