// ===========================================================================================================
// 7. Bundles
// ===========================================================================================================
//
// A bundle minimises a convex function f, which need not be smooth, from its values and subgradients. It
// keeps a fixed number of the cuts that they give. Its init function chooses the method. Then ask it for
// points and tell it what f is there, in a loop of your own, or give cutplane_bundle_solve a callback.

#include "spec.rs"

#define CUTPLANE_BUNDLE_SPEC_INIT \
    {sizeof(cutplane_bundle_spec_f64), 0, 0, NULL, NULL, NULL, 1.0, CUTPLANE_DOMAIN_UNCONSTRAINED, \
     CUTPLANE_PENALTY_SQUARED_NORM, CUTPLANE_SEARCH_NONE, 0, NULL, 0}

// ---- Memory and set-up ------------------------------------------------------------------------------------

// Enough bytes for a bundle of any method. `type` is float or double.
#define CUTPLANE_BUNDLE_BYTES(dimension, capacity, type) \
    ((((size_t)(capacity) + 16) * (dimension) + ((size_t)(capacity) + 1) * (2 * (capacity) + 32)) \
     * sizeof(type) + 4608)

// The same for a bundle whose cuts each carry `payload` numbers.
#define CUTPLANE_BUNDLE_PAYLOAD_BYTES(dimension, capacity, payload, type) \
    (CUTPLANE_BUNDLE_BYTES(dimension, capacity, type) \
     + (((size_t)(capacity) + 4) * ((size_t)(payload) + 1) + 2 * (size_t)(dimension) + 64) * sizeof(type))

#include "mod.rs"

#include "calls/mod.rs"

// ---- Questions and solving --------------------------------------------------------------------------------

#include "oracle.rs"

#define CUTPLANE_ORACLE_INIT {sizeof(cutplane_oracle_f64), NULL, NULL, NULL}

#include "calls/solve.rs"
