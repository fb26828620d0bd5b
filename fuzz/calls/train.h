/* Small data for the learners, and what all their reports on one problem must meet. */
#ifndef TRAIN_H
#define TRAIN_H

#define CUTPLANE_STD
#include "input.h"

enum { MAX_ROWS = 12, MAX_FEATURES = 4, MAX_CLASSES = 4 };

static cutplane_rows rows;
static cutplane_targets targets;
static double table[MAX_ROWS][MAX_FEATURES], highest_bound, lowest_objective;

/* Dense or sparse, in either precision. `table` gets the same values. */
static inline void make_rows(size_t count) {
    rows = (cutplane_rows)CUTPLANE_ROWS_INIT, targets = (cutplane_targets)CUTPLANE_TARGETS_INIT;
    highest_bound = -INFINITY, lowest_objective = INFINITY;
    rows.count = count, rows.features = about(1 + pick(MAX_FEATURES - 1));
    const bool is_sparse = pick(2), is_single = pick(2);
    double *values = NUMBERS(double, count * rows.features);
    float *singles = ARRAY(float, count * rows.features);
    uint32_t *indices = ARRAY(uint32_t, count * rows.features);
    size_t *starts = ARRAY(size_t, count + 1);
    starts[0] = 0;
    for (size_t row = 0; row < count; row++) {
        for (size_t feature = 0; feature < rows.features; feature++) {
            double value = values[row * rows.features + feature];
            table[row][feature] = value = is_single ? (float)value : value;
            if (is_sparse && value == 0) continue;
            singles[rows.entries] = values[rows.entries] = value, indices[rows.entries++] = feature;
        }
        starts[row + 1] = rows.entries;
    }
    if (is_single) rows.values_f32 = singles;
    else rows.values_f64 = values;
    if (is_sparse) rows.starts = starts, rows.indices = indices;
    if (rarely()) rows.entries -= !!rows.entries;
}

/* Each row's class, from 0. The first rows have one each, so that a class is its own position. */
static inline void make_classes(size_t classes) {
    double *values = ARRAY(double, rows.count);
    for (size_t row = 0; row < rows.count; row++) values[row] = row < classes ? row : pick(classes), NOTE("%g ", values[row]);
    targets.values = values, targets.length = rows.count;
}

static inline double some_lambda(void) { return pick(4) == 3 ? number() : ONE_OF(double, 0.1, 1, 1e-3, 1e-6, 100); }

/* A row's product with the weights of one score, and the size of its terms. */
#define SCORE(model, row, score, size) \
    scaled_product(table[row], (model).weights + (score) * rows.features, (model).means, (model).factors, size)

static inline long double scaled_product(const double *row, const double *weights, const double *means,
                                         const double *factors, long double *size) {
    long double sum = 0;
    for (size_t feature = 0; feature < rows.features; feature++) {
        long double weight = (long double)weights[feature] * (factors ? factors[feature] : 1);
        long double term = weight * ((long double)row[feature] - (means ? means[feature] : 0));
        sum += term, *size += fabsl(term);
    }
    return sum;
}

static inline long double squares(const double *values, size_t length) {
    long double sum = 0;
    while (length--) sum += (long double)values[length] * values[length];
    return sum;
}

/* No run's bound is above another's objective. */
static inline void check_training(const cutplane_report *report, const cutplane_budget *budget) {
    double objective = report->objective, bound = report->bound;
    NOTE("%s: bound %.17g, objective %.17g\n", cutplane_status_name(report->status), bound, objective);
    CHECK(bound <= objective);
    highest_bound = fmax(highest_bound, bound), lowest_objective = fmin(lowest_objective, objective);
    CHECK(highest_bound <= lowest_objective);
    if (report->status != CUTPLANE_OPTIMAL) return;
    long double gap = budget->gap >= 0 ? budget->gap : 1e-3;
    CHECK(isfinite(objective));
    /* The default absolute gap covers the rounding in a fit that is all but exact. */
    double rounding = 0x1p-36;
    for (size_t row = 0; row < targets.length; row++) rounding = fmax(rounding, 0x1p-36 * fabs(targets.values[row]));
    if (budget->absolute_gap < 0 && (bound <= 0 || objective - bound <= rounding)) return;
    CHECK(objective - bound <= 1.01 * fmaxl(budget->absolute_gap, gap * objective));
}

/* `cost` is the objective of a model, worked out here from terms of this `size`. */
static inline void check_objective(const cutplane_report *report, long double cost, long double size) {
    NOTE("objective %.21Lg of size %Lg\n", cost, size);
    long double slack = 0x1p-60 * (size + cost) + 1e-300;
    CHECK(cost - slack <= report->objective && highest_bound <= cost + slack);
}

#endif
