// Trains dlib's structural SVM on sequences, for benches/structured.rs. With an argument it uses dlib's
// sequence labeller, and otherwise an oracle that is written for this problem.
//
// Standard input has the labels, the features, lambda and the gap, and then for each token its
// sequence, its label, its number of entries, and each entry's feature and value.
#include <dlib/svm_threaded.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <utility>
#include <vector>

using Weights = dlib::matrix<double, 0, 1>;
using Sparse = std::vector<std::pair<unsigned long, double>>;
using Path = std::vector<unsigned long>;

// A weight for each feature and label, and then for each ordered pair of labels.
struct Chains : dlib::structural_svm_problem<Weights, Sparse> {
    unsigned long labels = 0, features = 0;
    std::vector<std::vector<Sparse>> tokens;
    std::vector<Path> truth;

    long get_num_dimensions() const override { return labels * (features + labels); }
    long get_num_samples() const override { return tokens.size(); }
    void get_truth_joint_feature_vector(long example, Sparse &joint) const override {
        join(example, truth[example], joint);
    }

    void join(long example, const Path &path, Sparse &joint) const {
        joint.clear();
        for (size_t step = 0; step < path.size(); step++) {
            for (auto [feature, value] : tokens[example][step]) joint.emplace_back(feature * labels + path[step], value);
            if (step > 0) joint.emplace_back((features + path[step - 1]) * labels + path[step], 1);
        }
    }

    void separation_oracle(long example, const Weights &weights, double &loss, Sparse &joint) const override {
        const Path &right = truth[example];
        const double *pairs = &weights(features * labels);
        std::vector<double> scores(right.size() * labels, 0);
        for (size_t step = 0; step < right.size(); step++) {
            double *own = &scores[step * labels];
            if (step > 0) std::fill_n(own, labels, -1e300);
            for (size_t from = 0; step > 0 && from < labels; from++) {
                const double before = scores[(step - 1) * labels + from];
                for (size_t to = 0; to < labels; to++) own[to] = std::max(own[to], before + pairs[from * labels + to]);
            }
            for (auto [feature, value] : tokens[example][step])
                for (size_t to = 0; to < labels; to++) own[to] += value * weights(feature * labels + to);
            for (size_t to = 0; to < labels; to++) own[to] += to != right[step];
        }
        Path path(right.size());
        loss = 0;
        for (size_t step = path.size(); step-- > 0;) {
            double *own = &scores[step * labels];
            for (size_t from = 0; step + 1 < path.size() && from < labels; from++)
                own[from] += pairs[from * labels + path[step + 1]];
            path[step] = std::max_element(own, own + labels) - own;
            loss += path[step] != right[step];
        }
        join(example, path, joint);
    }
};

// The same features, for the labeller.
struct Extractor {
    using sequence_type = std::vector<Sparse>;
    unsigned long labels = 0, features = 0;

    unsigned long num_features() const { return labels * (features + labels); }
    unsigned long order() const { return 1; }
    unsigned long num_labels() const { return labels; }

    template <typename Setter, typename Labels>
    void get_features(Setter &set, const sequence_type &tokens, const dlib::matrix_exp<Labels> &y, unsigned long step) const {
        for (auto [feature, value] : tokens[step]) set(y(0) * features + feature, value);
        if (y.size() > 1) set((features + y(1)) * labels + y(0));
    }
};

int main(int count, char **) {
    Chains chains;
    double lambda, gap;
    std::cin >> chains.labels >> chains.features >> lambda >> gap;
    for (unsigned long sequence, label, entries; std::cin >> sequence >> label >> entries;) {
        Sparse token(entries);
        for (auto &entry : token) std::cin >> entry.first >> entry.second;
        chains.tokens.resize(sequence + 1);
        chains.truth.resize(sequence + 1);
        chains.tokens.back().push_back(token);
        chains.truth.back().push_back(label);
    }

    const auto set_up = [&](auto &trainer) {
        trainer.set_c(1 / lambda);
        trainer.set_epsilon(gap);
        trainer.be_verbose();
    };
    const std::clock_t start = std::clock();
    if (count > 1) {
        dlib::structural_sequence_labeling_trainer<Extractor> trainer({chains.labels, chains.features});
        set_up(trainer);
        trainer.set_num_threads(1);
        trainer.train(chains.tokens, chains.truth);
    } else {
        Weights weights;
        set_up(chains);
        dlib::oca()(chains, weights);
    }
    std::cout << "seconds: " << double(std::clock() - start) / CLOCKS_PER_SEC << '\n';
}
