#pragma once

#include <numeric>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "family/counts/count_table.hpp"

namespace dimmix::count_family {

/// A family whose log density is linear in a row's counts.
///
/// Statistics: the number of rows, the total of their terms, then each feature's total.
/// Parameters: each feature's slope.
class LinearFamily : public Family {
 public:
  explicit LinearFamily(CountTable table)
      : table_(std::make_shared<CountTable>(std::move(table))) {}

  [[nodiscard]] const CountTable& table() const { return *table_; }
  [[nodiscard]] Index n_rows() const override { return table_->n_rows(); }
  [[nodiscard]] Index statistics_size() const override { return kHeader + table_->n_features(); }
  [[nodiscard]] Index parameter_size() const override { return table_->n_features(); }

  void reorder(std::span<const Row> order) override {
    table_ = std::make_shared<CountTable>(table_->reordered(order));
  }

  void summarise(std::span<const Row> rows, Values statistics,
                 Scratch& /*scratch*/) const override {
    statistics[0] = static_cast<double>(rows.size());
    statistics[kTerms] = table_->sum(rows, statistics.subspan(kHeader));
  }

  void log_density(std::span<const Component> components, Rows rows, float* out, Index stride,
                   Scratch& /*scratch*/) const override {
    table_->score(components, rows, out, stride);
  }

  [[nodiscard]] double log_likelihood(ConstValues statistics,
                                      ConstValues parameters) const override {
    return statistics[kTerms] +
           std::transform_reduce(parameters.begin(), parameters.end(), &statistics[kHeader], 0.0);
  }

  [[nodiscard]] double typical_log_density() const override { return typical_; }

  /// Takes the rows' mean log density under one cluster as typical. Called once, when built.
  void measure_typical_density() {
    std::vector<Row> rows(n_rows());
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<double> statistics(statistics_size());
    std::vector<double> parameters(parameter_size());
    Scratch scratch;
    Generator unused;
    summarise(rows, statistics, scratch);
    estimate(statistics, parameters, unused);
    typical_ = log_likelihood(statistics, parameters) / statistics[0];
  }

 protected:
  static constexpr Index kTerms = 1;
  static constexpr Index kHeader = 2;

  [[nodiscard]] Costs costs_given(double per_parameter) const {
    const auto size = static_cast<double>(parameter_size());
    return {.density = table_->score_cost(),
            .row = 1 + 0.45 * table_->entries_per_row(),
            .cluster = 30 + per_parameter * size};
  }

 private:
  std::shared_ptr<const CountTable> table_;
  double typical_ = 0;
};

/// Outside this range, sums of log gammas would lose the digits that tell clusters apart.
inline void require_pseudocount(double value, std::string_view name) {
  require(value >= 1e-6 && value <= 1e9, name, " must be between 1e-6 and 1e9; got ", value);
}

/// The logarithm of a stored probability or rate, which may have underflowed to 0.
inline double floored_log(double value) {
  return std::log(std::max(value, std::numeric_limits<double>::min()));
}

/// The logarithm of a product of rising factorials.
class RisingProduct {
 public:
  void multiply(double base, double count) {
    constexpr double kMostFactors = 16;
    if (count > kMostFactors) {
      log_ += log_gamma(base + count) - log_gamma(base);
      return;
    }
    double product = 1;
    for (int step = 0; step < static_cast<int>(count); ++step) product *= base + step;
    small_.multiply(product);
  }
  [[nodiscard]] double log() const { return log_ + small_.log(); }

 private:
  LogProduct small_;
  double log_ = 0;
};

}  // namespace dimmix::count_family
