/* What a firmware case is written with. Each file in cases/ defines `run`, and is built for the host
 * and for every board. All must record the same answers. One that uses TYPED also runs in double. */
#ifndef CASE_H
#define CASE_H

#include <math.h>

#include "cutplane.h"

void run(void);

#ifdef IN_DOUBLE
typedef double real;
#define TYPED(name) cutplane_##name##_f64
#else
typedef float real;
#define TYPED(name) cutplane_##name##_f32
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))
/* An array and its length, as two arguments. */
#define ALL(array) array, COUNT(array)

/* Declares a static buffer, and passes it at an odd address. */
#define WORKSPACE(bytes) __attribute__((aligned(8))) static uint8_t memory[1 + (bytes)]
#define MEMORY memory + 1, sizeof memory - 1

#define CHECK(condition) check((condition) != 0, __FILE__ ": " #condition)
/* Measures a call to the library, which must succeed. */
#define CALL(call) (enter(0), leave(call, __FILE__ ": " #call))
/* The same for a call that solves, and so counts toward the longest wait. */
#define SOLVE(call) (enter(1), leave(call, __FILE__ ": " #call))
/* A variable or array that must have the same bits as on the host. */
#define RECORD(object) record(#object, &(object), sizeof(object))
/* An array whose numbers must each be within `tolerance` of the host's. */
#define RECORD_NEAR(array, tolerance) \
    for (size_t index = 0; index < COUNT(array); index++) record_near(#array, (array)[index], tolerance)

extern cutplane_error error;
/* The default budget, with a stop callback that times its polls. */
extern cutplane_budget budget;
extern cutplane_report report;

void check(int holds, const char *text);
void enter(int is_solve);
void leave(int32_t code, const char *text);
void record(const char *name, const void *object, size_t bytes);
void record_near(const char *name, double value, double tolerance);
/* Checks the status of `report`, and records its objective and bound; with a `tolerance` of 0, every bit. */
void record_report(int32_t status, double tolerance);
uint32_t random_below(uint32_t limit);

#endif
