// ===========================================================================================================
// Assignment
// ===========================================================================================================
//
// These pair the rows of a cost matrix, such as tracks, with its columns, such as detections. No row or
// column is in two pairs. A row that is in none is a miss, and a column that is in none is a birth. Each
// call does the whole job, and its memory is scratch. Sizes may be 0, and an output may be longer than
// is needed.

#include "mod.rs"

#define CUTPLANE_ASSIGN_PROBLEM_INIT \
    {sizeof(cutplane_assign_problem_f64), 0, 0, NULL, 0, 0, NULL, NULL, {NULL, 0}, {NULL, 0}}
#define CUTPLANE_ASSIGN_OPTIONS_INIT {sizeof(cutplane_assign_options), 10, 1000}
#define CUTPLANE_ASSIGN_OUTCOME_INIT {sizeof(cutplane_assign_outcome), 0, 0}

// Enough bytes for cutplane_assign_solve. `type` is float or double.
#define CUTPLANE_ASSIGN_BYTES(rows, columns, type) \
    ((size_t)(rows) * (2 * sizeof(type) + 8) + (size_t)(columns) * (4 * sizeof(type) + 24) + 768)
// The same for cutplane_assign_best.
#define CUTPLANE_ASSIGN_BEST_BYTES(rows, columns, k, type) \
    (CUTPLANE_ASSIGN_BYTES(rows, columns, type) + (size_t)(k) * ((2 * (size_t)(columns) + 8) * sizeof(type) + 48) \
     + 512)
// The same for cutplane_assign_probabilities, if at most `pairs` costs are finite. `exact` is the option.
#define CUTPLANE_ASSIGN_PROBABILITIES_BYTES(rows, columns, pairs, exact, type) \
    (CUTPLANE_ASSIGN_BYTES(rows, columns, type) + ((size_t)(rows) + (columns)) * (4 * sizeof(type) + 16) \
     + (size_t)(pairs) * (2 * sizeof(type) + 12) \
     + (((rows) + (columns) <= 64 ? 10 : (rows) + (columns) <= 4096 ? 16 : 28) * sizeof(type) \
        << ((size_t)(exact) < (size_t)(rows) && (size_t)(exact) < (size_t)(columns) ? (size_t)(exact) \
            : (size_t)(rows) < (size_t)(columns) ? (size_t)(rows) : (size_t)(columns))) + 1024)

#include "calls.rs"
