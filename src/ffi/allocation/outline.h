// ===========================================================================================================
// Allocation
// ===========================================================================================================
//
// An allocation shares demands, such as a force and a torque, among entries with limits, such as thrusters.
// Over x, it minimises
//
//     sum_i w_i (x_i - m_i)^2 + sum_r v_r (a_r . x - d_r)^2   with   lower <= x <= upper
//
// A row whose weight v_r is INFINITY is hard, and must meet its demand d_r. If the hard rows cannot, they come
// as near to their demands as the box allows, in the Euclidean norm, and the rest is minimised given that.

#include "mod.rs"

#define CUTPLANE_ALLOCATION_SPEC_INIT {sizeof(cutplane_allocation_spec), 0, 0}
#define CUTPLANE_ALLOCATION_PROBLEM_INIT \
    {sizeof(cutplane_allocation_problem_f64), NULL, 0, {NULL, 0}, {NULL, 0}, {NULL, 0}, {NULL, 0}, {NULL, 0}}

// Enough bytes for an allocation. `type` is float or double.
#define CUTPLANE_ALLOCATION_BYTES(rows, entries, type) \
    (((size_t)(rows) + 16) * ((size_t)(entries) + 2 * (size_t)(rows) + 8) * sizeof(type) + 1280)

#include "calls.rs"
