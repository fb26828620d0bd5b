/* Assertions and a seeded generator for the C tests. */
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cutplane.h"

static cutplane_error error;

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define CHECK(condition)                                                                        \
    do {                                                                                        \
        if (!(condition)) {                                                                     \
            fprintf(stderr, "%s:%d: %s (last error: %s)\n", __FILE__, __LINE__, #condition,     \
                    error.message ? error.message : "none");                                    \
            exit(1);                                                                            \
        }                                                                                       \
    } while (0)

#define OK(call) CHECK((call) == CUTPLANE_OK && error.code == CUTPLANE_OK)

/* The call returns this code, with a message that has this word in it. */
#define REFUSED(call, expected, word) \
    CHECK((call) == (expected) && error.code == (expected) && strstr(error.message, word))

static inline uint32_t random_below(uint32_t limit) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (state >> 8) % limit;
}

#endif
