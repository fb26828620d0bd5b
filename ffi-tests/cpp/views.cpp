// Real cv::Mat and Eigen arrays, in every layout, give what a plain array gives, or are refused.
#include <Eigen/Core>
#include <opencv2/core.hpp>
#include <unsupported/Eigen/CXX11/Tensor>
#include <vector>

#include "../check.h"
#include "cutplane.hpp"

using namespace cutplane;

#define DONE(call) CHECK(!(error = (call)).code)
#define DENIED(call, word) CHECK((error = (call)).code &&strstr(error.message, word))

constexpr int width = 7, height = 5, labels = 3, cells = width * height;
static StaticGrid<width, height, labels, float> grid;
static std::vector<float> costs(cells *labels);
static std::vector<uint16_t> expected(cells);

// The weight is 0, so each cell takes its cheapest label, and any misread stride shows.
static void reads(View<const float> view, const void *first, Layout layout = Layout::channel_last) {
    std::vector<uint16_t> found(cells);
    CHECK(view.first() == first);
    DONE(grid.set_costs(view, layout));
    DONE(grid.solve(found).error);
    CHECK(found == expected);
}

static void takes_mats() {
    const cv::Mat packed(height, width, CV_32FC3, costs.data());
    reads(packed, costs.data());
    reads(packed.reshape(1), costs.data());
    reads(packed.reshape(1, cells), costs.data());
    reads(cv::Mat_<cv::Vec3f>(packed), costs.data());
    const int axes[] = {height, width, labels}, blob_axes[] = {1, labels, height, width};
    reads(cv::Mat(3, axes, CV_32F, costs.data()), costs.data());

    cv::Mat large(20, 20, CV_32FC3, cv::Scalar::all(-5)), region = large(cv::Rect(2, 3, width, height));
    packed.copyTo(region);
    reads(region, region.data);
    const cv::Mat planes = packed.reshape(1, cells).t(), blob = planes.reshape(1, 4, blob_axes);
    reads(blob, planes.data, Layout::channel_first);

    cv::Mat canvas(20, 20, CV_16U, cv::Scalar(9));
    const cv::Rect place(4, 1, width, height);
    DONE(grid.solve(canvas(place)).error);
    CHECK(cv::norm(canvas(place), cv::Mat(height, width, CV_16U, expected.data())) == 0);
    CHECK(cv::countNonZero(canvas != 9) == cells);

    DENIED(grid.set_costs(blob), "shape");
    DENIED(grid.set_costs(cv::Mat(width, height, CV_32FC3)), "shape");
    DENIED(grid.set_costs(cv::Mat(height, width, CV_32FC4)), "shape");
    DENIED(grid.set_costs(cv::Mat(height, width, CV_64FC3)), "depth");
    const int batch_axes[] = {2, labels, height, width};
    DENIED(grid.set_costs(cv::Mat(4, batch_axes, CV_32F), Layout::channel_first), "shape");
    DENIED(grid.solve(cv::Mat()).error, "shape");
    DENIED(grid.solve(cv::Mat(height, width, CV_8U)).error, "depth");

    cv::Mat values = (cv::Mat_<float>(2, 2) << 3, 1, 2.5, 0);
    DENIED(project_simplex(values, 1.0).error, "depth");
    DENIED(project_simplex(values.col(0), 1.0f).error, "gaps");
    DONE(project_simplex(values, 1.0f).error);
    CHECK(values.at<float>(0, 0) == 0.75f && values.at<float>(1, 0) == 0.25f);
}

static void takes_eigen() {
    using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const Eigen::Map<const Rows> rows(costs.data(), cells, labels);
    const Eigen::MatrixXf columns = rows;
    reads(rows, costs.data());
    reads(columns, columns.data());
    reads(columns.transpose(), columns.data(), Layout::channel_first);
    Eigen::ArrayXXf large = Eigen::ArrayXXf::Constant(50, 9, -5);
    large.block(2, 1, cells, labels) = rows;
    reads(large.block(2, 1, cells, labels), &large(2, 1));

    Eigen::Matrix<uint16_t, height, width, Eigen::RowMajor> image;
    Eigen::Matrix<uint16_t, height, width> column_major;
    DONE(grid.solve(image).error);
    CHECK(std::equal(expected.begin(), expected.end(), image.data()));
    DENIED(grid.solve(column_major).error, "column-major");

    static StaticGraph<float, cells, labels> graph;
    std::vector<uint16_t> found(cells);
    DONE(graph.init());
    DENIED(graph.add_variables(cells, labels, columns), "column-major");
    DENIED(graph.add_variables(cells, labels, Span<float>(large)), "column-major");
    DONE(graph.add_variables(cells, labels, rows));
    DONE(graph.solve(method::trws, found).error);
    CHECK(found == expected);

    Eigen::Matrix3d matrix = Eigen::Matrix3d::Zero();
    matrix.col(1) << 3, 1, 2.5;
    DENIED(project_simplex(matrix.row(0), 1).error, "gaps");
    DONE(project_simplex(matrix.col(1), 1).error);
    CHECK(matrix.col(1) == Eigen::Vector3d(0.75, 0, 0.25) && matrix.sum() == 1);
}

static void checks_shapes() {
    using Tensor = Eigen::Tensor<float, 3, Eigen::RowMajor>;
    const Eigen::TensorMap<Tensor> tensor(costs.data(), height, width, labels);
    const Tensor planes = tensor.shuffle(Eigen::array<int, 3>{2, 0, 1}), turned(width, height, labels);
    reads(tensor, costs.data());
    reads(planes, planes.data(), Layout::channel_first);
    reads(Eigen::TensorMap<Eigen::Tensor<float, 4, Eigen::RowMajor>>(costs.data(), 1, height, width, labels),
          costs.data());
    reads(Span<const float>(tensor), costs.data());
    DENIED(grid.set_costs(planes), "height x width x labels or channels of float");
    CHECK(error.needed == cells * labels);
    DENIED(grid.set_costs(turned), "shape");
    DENIED(grid.set_costs(Span<const float>(turned)), "shape");
    DENIED(grid.set_costs(tensor, Layout::channel_first), "labels x height x width of float");
    Eigen::Tensor<uint16_t, 2, Eigen::RowMajor> image(width, height);
    DENIED(grid.solve(image).error, "height x width of uint16_t");
    DENIED(grid.set_costs(cv::Mat(height, width, CV_64FC3)), "CV_32F");

    struct Strided {
        const float *data() const { return costs.data(); }
        std::vector<size_t> extents, steps;
        const std::vector<size_t> &shape() const { return extents; }
        const std::vector<size_t> &strides() const { return steps; }
    };
    reads(Strided{{height, width, labels}, {width * labels, labels, 1}}, costs.data());
    DENIED(grid.set_costs(Strided{{width, height, labels}, {height * labels, labels, 1}}), "shape");

    static StaticGraph<float, cells, labels, room::SparseTables<1, 2, 3>> graph;
    cv::Mat by_label(labels, cells, CV_32F, costs.data());
    const uint16_t tuples[2][3] = {{0, 1, 2}, {1, 2, 0}};
    DONE(graph.init());
    DENIED(graph.add_variables(cells, labels, by_label), "variables x labels of float");
    DONE(graph.add_variables(cells, labels, tensor));
    DENIED(graph.set_costs(0, planes), "variables x labels");
    DONE(graph.set_costs(0, tensor));
    DENIED(graph.beliefs(by_label), "variables x labels");
    DENIED(graph.add_sparse_table(2, tuples, {1, 2, 3}, 0), "tuples x arity");
}

int main() {
    for (int cell = 0; cell < cells; cell++) {
        expected[cell] = static_cast<uint16_t>(random_below(labels));
        for (int label = 0; label < labels; label++) costs[cell * labels + label] = label == expected[cell] ? 1 : 4;
    }
    GridSpec spec;
    spec.weight = 0;
    DONE(grid.init(spec));
    reads(costs, costs.data());
    takes_mats();
    takes_eigen();
    checks_shapes();
}
