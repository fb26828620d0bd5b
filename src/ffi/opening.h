/* cutplane: optimisation with proved bounds, in the caller's memory.
 * Licensed under MIT or Apache-2.0. Generated from src/ffi by .ci/header; do not edit.
 *
 * A solver is used in four steps: size it, set it up in your memory, give it costs, solve.
 *
 *     cutplane_grid_spec spec = CUTPLANE_GRID_SPEC_INIT;
 *     spec.width = 160; spec.height = 120; spec.labels = 8; spec.weight = 40;
 *
 *     static uint8_t memory[CUTPLANE_GRID_BYTES(160, 120, 8, CUTPLANE_U8, CUTPLANE_I16)];
 *     cutplane_grid *grid;
 *     cutplane_error error;
 *     if (cutplane_grid_init_u8(&grid, &spec, memory, sizeof memory, &error)) fail(error.message);
 *
 *     for (;;) {
 *         cutplane_grid_set_costs_u8(grid, &costs, &error);
 *         cutplane_grid_solve(grid, &budget, &labels, &report, &error);
 *     }
 *
 * Costs   are minimised, and INFINITY forbids a state.
 * Errors  A call returns CUTPLANE_OK, which is 0, or an error code, and fills in `error` unless that
 *         is null. A refused call changes nothing. How a solve ended is a status, not an error.
 * Memory  may have any alignment and any content. It holds the whole object, so it must not be
 *         moved, copied or written while you use the handle. There is nothing to free.
 *         Training, which needs CUTPLANE_STD, allocates instead: end its models and its data with
 *         cutplane_model_free and cutplane_data_free.
 * Arrays  come with their length. Lengths and strides count elements, not bytes. Inputs are not
 *         kept past the call, but for borrowed tables and a stream's spec. No array may overlap the
 *         object's memory, or an output.
 * Structs that start with `struct_size` may grow in later releases: start them from their _INIT.
 * Threads An object belongs to one thread at a time. Different objects share nothing.
 */
