/* Tells from a noisy current sensor whether a pump is off, starting or running, five samples late. */
#include <math.h>

#include "board.h"
#include "cutplane.h"

enum { STATES = 3, LAG = 5, SAMPLES = 60 };

static const char *const symbols[STATES] = {".", "^", "="};
static const float amperes[STATES] = {0, 9, 4};

/* From the row's state to the column's. A pump cannot run without starting. This stays in flash. */
static const float transitions[STATES * STATES] = {
    0,        20,       INFINITY,
    INFINITY, 0,        20,
    20,       INFINITY, 0,
};

static uint8_t memory[CUTPLANE_CHAIN_STREAM_BYTES(STATES, LAG, float)];

static int true_state(int sample) { return sample < 15 || sample >= 45 ? 0 : sample < 22 ? 1 : 2; }

/* Stands for the ADC. Every seventh reading is 3 A too high. */
static float read_current(int sample) { return amperes[true_state(sample)] + (sample % 7 == 4 ? 3.0f : -0.5f); }

static int refused(const cutplane_error *error) {
    board_print(error->message);
    return 1;
}

int main(void) {
    cutplane_chain_spec_f32 spec = CUTPLANE_CHAIN_SPEC_INIT;
    spec.labels = STATES;
    spec.transitions = transitions;
    spec.transitions_length = STATES * STATES;

    cutplane_chain_stream_f32 *stream;
    cutplane_error error;
    if (cutplane_chain_stream_init_f32(&stream, &spec, LAG, memory, sizeof memory, &error)) return refused(&error);

    int mistakes = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        float current = read_current(sample), costs[STATES];
        for (int state = 0; state < STATES; state++)
            costs[state] = (current - amperes[state]) * (current - amperes[state]);

        int32_t state;
        if (cutplane_chain_stream_push_f32(stream, costs, STATES, &state, &error)) return refused(&error);
        if (state == CUTPLANE_NO_LABEL_YET) continue;
        board_print(symbols[state]);
        mistakes += state != true_state(sample - LAG);
    }
    board_print("\n");
    return mistakes;
}
