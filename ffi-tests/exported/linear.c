/* Runs the header trained.h as firmware would. It checks the test vector, and then prints the class and
 * the scores of each row of features among its arguments. */
#include <math.h>

#include "../check.h"
#include "trained.h"

int main(int argc, char **argv) {
    float values[TRAINED_FEATURES], scores[TRAINED_SCORES];
    cutplane_features_f32 row = {trained_test_features, TRAINED_FEATURES, NULL};
    size_t best;
    OK(cutplane_predict_linear_f32(&trained_model, &row, scores, TRAINED_SCORES, &best, &error));
    CHECK(best == TRAINED_TEST_CLASS);
    for (int score = 0; score < TRAINED_SCORES; score++) CHECK(fabs(scores[score] - trained_test_scores[score]) < 1e-4);

    row.values = values;
    for (int first = 1; first + TRAINED_FEATURES <= argc; first += TRAINED_FEATURES) {
        for (int feature = 0; feature < TRAINED_FEATURES; feature++) values[feature] = strtof(argv[first + feature], NULL);
        OK(cutplane_predict_linear_f32(&trained_model, &row, scores, TRAINED_SCORES, &best, &error));
        printf("%s", trained_class_names[best]);
        for (int score = 0; score < TRAINED_SCORES; score++) printf(" %.9g", scores[score]);
        puts("");
    }
    return 0;
}
