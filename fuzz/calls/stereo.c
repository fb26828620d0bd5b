/* Calls on a stereo matcher. A frame must give the same bits whole, on threads, and row by row on the
 * baseline instructions. */
#include "input.h"

static cutplane_stereo_spec spec;

static cutplane_stereo *set_up(void) {
    cutplane_stereo *stereo;
    size_t bytes;
    if (!ACCEPTS(cutplane_stereo_bytes(&spec, &bytes, &error)) || bytes > 1 << 22) return NULL;
    CHECK(ACCEPTS(cutplane_stereo_init(&stereo, &spec, workspace(bytes, pick(64)), bytes, &error)));
    return stereo;
}

static uint16_t *samples(size_t length) {
    uint16_t *values = ARRAY(uint16_t, length);
    size_t range = pick(256) + 1, factor = ONE_OF(size_t, 1, 4, 257);
    bool has_begun = begin_bulk();
    for (size_t index = 0; index < length; index++) values[index] = pick(range) * factor;
    end_bulk(has_begun);
    return values;
}

static cutplane_stereo_outputs outputs(size_t pixels) {
    cutplane_stereo_outputs all = CUTPLANE_STEREO_OUTPUTS_INIT;
    all.labels = (cutplane_output_u16){ARRAY(uint16_t, pixels), pixels, 0};
    all.fixed_point = (cutplane_output_i16){ARRAY(int16_t, pixels), pixels, 0};
    all.disparity = (cutplane_output_f32){ARRAY(float, pixels), pixels, 0};
    all.confidence = (cutplane_output_f32){ARRAY(float, pixels), pixels, 0};
    all.depth = (cutplane_output_f32){ARRAY(float, pixels), pixels, 0};
    all.points = (cutplane_output_f32){ARRAY(float, 3 * pixels), 3 * pixels, 0};
    return all;
}

#define IMAGE(data, length) (&(cutplane_volume_u16){data, length, 0, 0, 0})

void stereo_calls(void) {
    spec = (cutplane_stereo_spec)CUTPLANE_STEREO_SPEC_INIT;
    spec.width = 1 + pick(80), spec.height = 1 + pick(80), spec.labels = 1 + pick(spec.width);
    spec.channels = 1 + pick(4), spec.window = wild(1 + pick(70)), spec.min_disparity = pick(200) - 100;
    spec.weight = pick(32), spec.truncate = pick(5), spec.uniqueness = wild(pick(256));
    spec.speckle_size = wild(pick(256)), spec.focal_length = spec.baseline = 1;
    cutplane_stereo *whole = set_up();
    spec.flags = CUTPLANE_STEREO_BASELINE;
    cutplane_stereo *by_rows = set_up();
    if (!whole || !by_rows) return;

    size_t row = spec.width * spec.channels, length = row * spec.height, pixels = spec.width * spec.height;
    uint16_t *left = samples(length), *right = pick(2) ? samples(length) : left;
    cutplane_stereo_outputs frame = outputs(pixels), line = outputs(spec.width);
    cutplane_report report = CUTPLANE_REPORT_INIT, pushed = CUTPLANE_REPORT_INIT;
    cutplane_budget budget = short_budget();
    rewind_stop();
    ACCEPTS(cutplane_stereo_solve_u16(whole, IMAGE(left, length), IMAGE(right, length), &budget, &frame, &report, &error));
    budget = (cutplane_budget)CUTPLANE_BUDGET_INIT;
    budget.threads = 1 + pick(3);
    CHECK(ACCEPTS(cutplane_stereo_solve_u16(whole, IMAGE(left, length), IMAGE(right, length), &budget, &frame, &report, &error)));

    size_t popped = 0, ready;
    for (size_t y = 0; y < spec.height; y++) {
        CHECK(!cutplane_stereo_push_u16(by_rows, IMAGE(left + y * row, row), IMAGE(right + y * row, row), NULL));
        while (!cutplane_stereo_pop(by_rows, &line, &ready, NULL) && ready != CUTPLANE_NO_INDEX) {
            CHECK(ready == popped++);
            CHECK(!memcmp(line.disparity.data, frame.disparity.data + ready * spec.width, spec.width * sizeof(float)));
        }
    }
    CHECK(popped == spec.height && !cutplane_stereo_report(by_rows, &pushed, NULL));
    CHECK(report.bound <= report.objective && pushed.bound == report.bound && pushed.objective == report.objective);

    cutplane_output_f32 weights[] = {{ARRAY(float, pixels), pixels, 0}, {ARRAY(float, pixels), pixels, 0}};
    uint8_t *costs = ARRAY(uint8_t, pixels * spec.labels);
    CHECK(!cutplane_stereo_write_energy_u16(whole, IMAGE(left, length), IMAGE(right, length), costs, pixels * spec.labels,
                                            &weights[0], &weights[1], NULL));
    cutplane_stereo_outputs refined = outputs(pixels);
    cutplane_plane_u16 labels = {frame.labels.data, pixels, 0};
    CHECK(!cutplane_stereo_refine_u16(whole, IMAGE(left, length), IMAGE(right, length), &labels, &refined, NULL));
    CHECK(!memcmp(refined.disparity.data, frame.disparity.data, pixels * sizeof(float)));
}
