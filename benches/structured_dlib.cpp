// Trains dlib's structural SVM on sequences, for benches/structured.rs.
//
// Standard input has the labels, the features, lambda and the gap, and then for each token its
// sequence, its label, its number of entries, and each entry's feature and value.
#include <dlib/svm_threaded.h>

#include <ctime>
#include <iostream>
#include <utility>
#include <vector>

using Token = std::vector<std::pair<unsigned long, double>>;

// A weight for each label and feature, and for each ordered pair of labels.
struct Chain {
    using sequence_type = std::vector<Token>;
    unsigned long labels = 0, features = 0;

    unsigned long num_features() const { return labels * (features + labels); }
    unsigned long order() const { return 1; }
    unsigned long num_labels() const { return labels; }

    template <typename Setter, typename Labels>
    void get_features(Setter &set, const sequence_type &tokens, const dlib::matrix_exp<Labels> &y,
                      unsigned long position) const {
        for (const auto &entry : tokens[position]) set(y(0) * features + entry.first, entry.second);
        if (y.size() > 1) set(labels * (features + y(1)) + y(0));
    }
};

int main() {
    Chain chain;
    double lambda, gap;
    std::cin >> chain.labels >> chain.features >> lambda >> gap;
    std::vector<Chain::sequence_type> sequences;
    std::vector<std::vector<unsigned long>> labels;
    for (unsigned long sequence, label, entries; std::cin >> sequence >> label >> entries;) {
        Token token(entries);
        for (auto &entry : token) std::cin >> entry.first >> entry.second;
        sequences.resize(sequence + 1);
        labels.resize(sequence + 1);
        sequences.back().push_back(token);
        labels.back().push_back(label);
    }

    dlib::structural_sequence_labeling_trainer<Chain> trainer(chain);
    trainer.set_c(1 / lambda);
    trainer.set_epsilon(gap);
    trainer.set_num_threads(1);
    trainer.be_verbose();
    const std::clock_t start = std::clock();
    trainer.train(sequences, labels);
    std::cout << "seconds: " << double(std::clock() - start) / CLOCKS_PER_SEC << '\n';
}
