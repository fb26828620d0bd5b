// Smooths the class scores of each frame of a video, under a deadline: video [MILLISECONDS]
//
// The frames are drawn here and the classifier goes by colour. Put a cv::VideoCapture and your own
// network in their place. Each solve starts from the last one, so a frame that runs out of time still
// helps the next. docs/cpp.md says how to build it.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "cutplane.hpp"

constexpr int width = 160, height = 120, classes = 3, frames = 30;
constexpr double noise = 40;
static const cv::Scalar colours[classes] = {{110, 110, 110}, {70, 150, 80}, {70, 80, 170}};

static cutplane::StaticGrid<width, height, classes, float> grid;

// A road, a verge and a ball that rolls by.
static void film(int time, cv::Mat &frame, cv::Mat &truth) {
    truth = cv::Mat::zeros(height, width, CV_16U);
    cv::rectangle(truth, cv::Rect(0, 0, 40 + time / 2, height), 1, cv::FILLED);
    cv::circle(truth, {30 + 3 * time, 50 + time}, 18, 2, cv::FILLED);
    frame.create(height, width, CV_32FC3);
    cv::randn(frame, cv::Scalar::all(0), cv::Scalar::all(noise));
    for (int label = 0; label < classes; label++) cv::add(frame, colours[label], frame, truth == label);
}

// A log-likelihood for each pixel and class, as a channel for each class.
static cv::Mat classify(const cv::Mat &frame) {
    cv::Mat planes[classes], scores;
    for (int label = 0; label < classes; label++) {
        const cv::Mat offset = (frame - colours[label]) / noise;
        cv::transform(offset.mul(offset), planes[label], cv::Matx13f::all(-0.5f));
    }
    cv::merge(planes, classes, scores);
    return scores;
}

static void require(const cutplane::Error &error) {
    if (!error) return;
    std::fprintf(stderr, "%s\n", error.message);
    std::exit(1);
}

int main(int count, char **arguments) {
    const std::chrono::duration<double, std::milli> allowed(count > 1 ? std::atof(arguments[1]) : 10);
    cutplane::GridSpec spec;
    spec.weight = 1.2;
    require(grid.init(spec));

    cv::Mat frame, truth, labels(height, width, CV_16U), unsmoothed;
    double wrong_before = 0, wrong_after = 0;
    int late = 0;
    for (int time = 0; time < frames; time++) {
        film(time, frame, truth);
        const cv::Mat costs = -classify(frame);

        const auto deadline = std::chrono::steady_clock::now() + allowed;
        require(grid.set_costs(costs));
        const cutplane::Report report = grid.solve(labels, {}, cutplane::until(deadline));
        require(report.error);
        late += report.status == CUTPLANE_LIMIT;

        cv::reduceArgMin(costs.reshape(1, width * height), unsmoothed, 1);
        unsmoothed.reshape(1, height).convertTo(unsmoothed, CV_16U);
        wrong_before += cv::countNonZero(unsmoothed != truth);
        wrong_after += cv::countNonZero(labels != truth);
        if (time % 10 == 9)
            std::printf("frame %d: %s, within %.2f%% of the best\n", time, report.status_name(), 100 * report.gap);
    }
    const double percent = 100.0 / (width * height * frames);
    std::printf("frames: %d, %d stopped by the deadline\n", frames, late);
    std::printf("wrong: %.1f%% as scored, %.1f%% smoothed\n", wrong_before * percent, wrong_after * percent);
}
