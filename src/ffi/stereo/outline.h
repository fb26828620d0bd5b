// ===========================================================================================================
// Stereo
// ===========================================================================================================
//
// A matcher turns a rectified pair of images into sub-pixel disparities, depths or points, and marks the
// pixels that have no match. It minimises a grid's energy with a census cost, in a window of rows, so its
// memory does not grow with the height. The report gives that energy and a bound on it.
//
//     cutplane_stereo_spec spec = CUTPLANE_STEREO_SPEC_INIT;
//     spec.width = 640; spec.height = 480; spec.labels = 64;
//
//     static uint8_t memory[CUTPLANE_STEREO_BYTES(640, 64, CUTPLANE_STEREO_WINDOW)];
//     cutplane_stereo *stereo;
//     if (cutplane_stereo_init(&stereo, &spec, memory, sizeof memory, &error)) fail(error.message);
//
//     cutplane_stereo_outputs outputs = CUTPLANE_STEREO_OUTPUTS_INIT;
//     outputs.disparity.data = disparity; outputs.disparity.length = 640 * 480;
//     for (;;) cutplane_stereo_solve_u8(stereo, &left, &right, NULL, &outputs, &report, &error);

#include "spec.rs"

#define CUTPLANE_STEREO_SPEC_INIT \
    {sizeof(cutplane_stereo_spec), 0, 0, 0, 1, CUTPLANE_STEREO_WINDOW, 0, 20, 3, 150, 100, \
     0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0}
#define CUTPLANE_STEREO_OUTPUTS_INIT \
    {sizeof(cutplane_stereo_outputs), {NULL, 0, 0}, {NULL, 0, 0}, {NULL, 0, 0}, {NULL, 0, 0}, {NULL, 0, 0}, \
     {NULL, 0, 0}}

// Enough bytes for a matcher with a window of so many rows, and speckles of up to 100 pixels. Add 4 for
// each further pixel of a speckle.
#define CUTPLANE_STEREO_BYTES(width, labels, window) \
    (((window) <= 4 ? (size_t)4 : ((size_t)(window) + CUTPLANE_WINDOW_LANES - 1) / CUTPLANE_WINDOW_LANES \
                                      * CUTPLANE_WINDOW_LANES) \
         * ((width) + ((window) > 4 && CUTPLANE_WINDOW_LANES > 4 ? 40 : 12)) * (3 * (labels) + 36) \
     + (size_t)(width) * (2 * (labels) + 176) + 4096)

#include "calls.rs"
