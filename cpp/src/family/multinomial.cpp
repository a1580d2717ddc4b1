#include "dimmix/family/multinomial.hpp"

#include "family/counts/count_variates.hpp"
#include "family/counts/dirichlet_family.hpp"

namespace dimmix {
namespace count_family {
namespace {

class MultinomialPredictive final : public Predictive {
 public:
  explicit MultinomialPredictive(const DirichletFamily& family) : family_(family) {}

  void set_cluster(Label cluster, ConstValues statistics) override {
    const ConstValues counts = DirichletFamily::counts_of(statistics);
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
    const double concentration = family_.concentration();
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

class Multinomial final : public DirichletFamily {
 public:
  Multinomial(CountTable table, Index n_words, double concentration, double row_total)
      : DirichletFamily(std::move(table), {{0, n_words}}, concentration, row_total) {
    measure_typical_density();
  }

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<Multinomial>(*this);
  }

  [[nodiscard]] std::unique_ptr<Predictive> predictive() const override {
    return std::make_unique<MultinomialPredictive>(*this);
  }

  [[nodiscard]] Index row_size() const override { return parameter_size(); }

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

CountTable table_of(DataView counts) {
  CountTable table(counts.n_columns);
  for (Index row = 0; row < counts.n_rows; ++row) {
    double total = 0;
    double log_factorials = 0;
    for (Index word = 0; word < counts.n_columns; ++word) {
      const double count = counts.at(row, word);
      if (count == 0) continue;
      require(!std::isnan(count), "row ", row, ", column ", word, " is missing");
      table.add_entry(word, count);
      total += count;
      log_factorials += log_gamma(count + 1);
    }
    table.end_row(log_gamma(total + 1) - log_factorials);
  }
  table.finish();
  return table;
}

double mean_total(const CountTable& table) {
  double sum = 0;
  for (Index row = 0; row < table.n_rows(); ++row) {
    for (const CountTable::Entry entry : table.entries(row)) sum += entry.count;
  }
  return sum / static_cast<double>(table.n_rows());
}

}  // namespace
}  // namespace count_family

std::unique_ptr<Family> make_family(DataView counts, const MultinomialPrior& prior) {
  using namespace count_family;
  check_whole_numbers(counts, "a count");
  CountTable table = table_of(counts);
  const double total = prior.row_total ? *prior.row_total : mean_total(table);
  require(total >= 0 && total <= 1e15, "a row's total must be between 0 and 1e15; got ", total);
  return std::make_unique<Multinomial>(
      std::move(table), counts.n_columns,
      prior.concentration.value_or(1 / std::sqrt(static_cast<double>(counts.n_columns))),
      std::max(std::round(total), 1.0));
}

}  // namespace dimmix
