/* Decodes a frame at a time, where each has its own candidates and transitions. */
#include "case.h"

enum { LABELS = 8, LAG = 16, FRAMES = 200 };

WORKSPACE(CUTPLANE_CHAIN_STREAM_BYTES(LABELS, LAG, real));
static int32_t labels[FRAMES];

void run(void) {
    TYPED(chain_spec) spec = CUTPLANE_CHAIN_SPEC_INIT;
    spec.labels = LABELS, spec.per_step = 1;
    TYPED(chain_stream) *stream;
    CALL(TYPED(chain_stream_init)(&stream, &spec, LAG, MEMORY, &error));
    for (size_t frame = 0, rows = 0; frame < FRAMES; frame++) {
        const size_t columns = 4 + random_below(LABELS - 3);
        real costs[LABELS], table[LABELS * LABELS];
        for (size_t i = 0; i < columns; i++) costs[i] = (real)random_below(1000) / 100;
        for (size_t i = 0; i < rows * columns; i++) table[i] = i % 5 == 1 ? INFINITY : (real)random_below(1000) / 300;
        SOLVE(TYPED(chain_stream_push_step)(stream, costs, columns, table, rows * columns, NULL, &labels[frame], &error));
        CHECK((labels[frame] == CUTPLANE_NO_LABEL_YET) == (frame < LAG));
        rows = columns;
    }
    RECORD(labels);
}
