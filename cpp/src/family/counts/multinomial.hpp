#pragma once

#include "dimmix/random/variates.hpp"
#include "family/counts/dirichlet_family.hpp"

namespace dimmix::count_family {

class MultinomialPredictive final : public Predictive {
 public:
  explicit MultinomialPredictive(const DirichletFamily& family) : family_(family) {}

  void set_cluster(Label cluster, ConstValues statistics) override {
    const ConstValues counts = family_.counts_of(statistics);
    Cached& cached = room(clusters_, cluster + 1)[cluster];
    cached.counts.assign(counts.begin(), counts.end());
    cached.total = std::reduce(counts.begin(), counts.end());
  }

  void set_window(Rows rows) override { rows_ = rows; }

  void score(Label cluster, const Label* labels, double offset, double member_offset,
             float* out) override {
    std::fill_n(out, kWindow, 0.0F);
    for (Index lane = 0; lane < rows_.size(); ++lane) {
      const bool is_member = labels[lane] == cluster;
      out[lane] = static_cast<float>((is_member ? member_offset : offset) +
                                     score_row(clusters_[cluster], rows_[lane], is_member));
    }
  }

 private:
  struct Cached {
    std::vector<double> counts;
    double total = 0;
  };

  [[nodiscard]] double score_row(const Cached& cached, Index row, bool is_member) const {
    const double own = is_member ? 1 : 0;
    const double concentration = family_.concentrations()[0];
    RisingProduct above;
    RisingProduct below;
    double total = 0;
    for (const auto [word, count] : family_.table().entries(row)) {
      above.multiply(cached.counts[word] - own * count + concentration, count);
      total += count;
    }
    below.multiply(cached.total - own * total + concentration * std::ssize(cached.counts), total);
    return family_.table().term(row) + above.log() - below.log();
  }

  const DirichletFamily& family_;
  std::vector<Cached> clusters_;
  Rows rows_{0, 0};
};

class Multinomial : public DirichletFamily {
 public:
  Multinomial(CountTable table, Index n_words, double concentration, double row_total)
      : DirichletFamily(std::move(table), {{0, n_words}}, std::vector(n_words, concentration),
                        row_total) {}

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<Multinomial>(*this);
  }

  [[nodiscard]] std::unique_ptr<Predictive> predictive() const override {
    return std::make_unique<MultinomialPredictive>(*this);
  }

  [[nodiscard]] Index row_size() const override { return n_levels(); }

  // Each word in turn, given the counts of those before it.
  void draw_row(ConstValues parameters, Values row, Generator& rng) const override {
    double log_rest = -kInfinity;
    for (Index word = row_size() - 1; word >= 0; --word) {
      log_rest = log_add(log_rest, parameters[word]);
      row[word] = std::exp(parameters[word] - log_rest);
    }
    double left = row_total();
    for (double& cell : row) left -= cell = binomial_variate(rng, left, cell);
  }
};

}  // namespace dimmix::count_family
