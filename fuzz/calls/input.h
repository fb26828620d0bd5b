/* Turns the fuzzer's bytes into arguments. Zeros give plain, valid ones. */
#ifndef INPUT_H
#define INPUT_H

#include <cutplane.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A file that uses REAL is compiled once for each precision. */
#define JOIN(name, suffix) name##_##suffix
#define EXPAND(name, suffix) JOIN(name, suffix)
#define TYPED(name) EXPAND(name, SUFFIX)
#define API(name) TYPED(cutplane_##name)
#define IS_SINGLE (sizeof(REAL) == 4)
#define EPSILON (IS_SINGLE ? 0x1p-23 : 0x1p-52)
#define USUAL_GAP (IS_SINGLE ? 1e-3 : 1e-6)

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ONE_OF(type, ...) ((type[]){__VA_ARGS__}[pick(COUNT(((type[]){__VA_ARGS__})))])
#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
/* Whether a call that takes `&error` was accepted. */
#define ACCEPTS(call) (error.code = -1, accepts(call, #call))
#define NOTE(...) (is_tracing ? (void)fprintf(stderr, __VA_ARGS__) : (void)0)
/* An array of exactly this length, so that the sanitizer sees any access past it. */
#define ARRAY(type, length) ((type *)allocate((length) * sizeof(type)))
#define NUMBERS(type, length) ((type *)numbers(length, sizeof(type)))

extern cutplane_error error;
extern bool is_tracing;

_Noreturn void fail(const char *condition, const char *file, int line);
bool accepts(int32_t code, const char *call);

/* Runs one input, and frees all that it allocated. */
void run_input(const uint8_t *bytes, size_t length, void (*calls)(void));
bool has_input(void);
/* From 0 to `count` - 1, for a count of at most 256. */
size_t pick(size_t count);
bool rarely(void);
/* Mostly `length`, or else a length near it. */
size_t about(size_t length);
/* Mostly `value`, or else one at the edge of some type or limit. */
size_t wild(size_t value);
double number(void);
void *numbers(size_t length, size_t width);

/* Between the two, a seeded generator may stand in for the input, so that few bytes make much data. */
bool begin_bulk(void);
void end_bulk(bool has_begun);

void *allocate(size_t bytes);
/* Memory of any content, that starts `offset` bytes past a cache line. */
void *workspace(size_t bytes, size_t offset);

/* A budget that ends. Call `rewind_stop` before each use. */
cutplane_budget short_budget(void);
void rewind_stop(void);

#endif
