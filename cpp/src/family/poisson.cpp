#include "dimmix/family/poisson.hpp"

#include <optional>

#include "dimmix/random/variates.hpp"
#include "family/counts/linear_family.hpp"

namespace dimmix {
namespace count_family {
namespace {

struct Gamma {
  double shape;
  double rate;

  /// The log of its normalising integral.
  [[nodiscard]] double log_volume() const { return log_gamma(shape) - shape * std::log(rate); }
};

/// The features are the d counts, with slopes log λ, then for each column whether it was observed,
/// with slopes -λ.
class Poisson final : public LinearFamily {
 public:
  Poisson(CountTable table, std::vector<Gamma> priors)
      : LinearFamily(std::move(table)), priors_(std::move(priors)) {
    for (const Gamma& prior : priors_) log_prior_volume_ += prior.log_volume();
    measure_typical_density();
  }

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<Poisson>(*this);
  }

  [[nodiscard]] Index d() const { return std::ssize(priors_); }

  /// A column's posterior, as if a row with the count `removed` had been taken out.
  [[nodiscard]] Gamma posterior(ConstValues statistics, Index column,
                                std::optional<double> removed = {}) const {
    return {priors_[column].shape + (statistics[kHeader + column] - removed.value_or(0)),
            priors_[column].rate + (n_observed(statistics, column) - (removed ? 1 : 0))};
  }

  [[nodiscard]] double n_observed(ConstValues statistics, Index column) const {
    return statistics[kHeader + d() + column];
  }

  [[nodiscard]] double log_prior(ConstValues parameters) const override {
    double sum = -log_prior_volume_;
    for (Index column = 0; column < d(); ++column) {
      sum += log_kernel(priors_[column], parameters, column);
    }
    return sum;
  }

  void propose(ConstValues statistics, Values parameters, Generator& rng) const override {
    for (Index column = 0; column < d(); ++column) {
      const auto [shape, rate] = posterior(statistics, column);
      parameters[column] = log_gamma_variate(rng, shape) - std::log(rate);
      parameters[d() + column] = -std::exp(parameters[column]);
    }
  }

  [[nodiscard]] double log_proposal(ConstValues statistics, ConstValues parameters) const override {
    double sum = 0;
    for (Index column = 0; column < d(); ++column) {
      const Gamma law = posterior(statistics, column);
      sum += log_kernel(law, parameters, column) - law.log_volume();
    }
    return sum;
  }

  [[nodiscard]] double log_evidence(ConstValues statistics,
                                    ConstValues /*parameters*/) const override {
    double sum = statistics[kTerms] - log_prior_volume_;
    for (Index column = 0; column < d(); ++column) {
      sum += posterior(statistics, column).log_volume();
    }
    return sum;
  }

  void estimate(ConstValues statistics, Values parameters, Generator& /*rng*/) const override {
    for (Index column = 0; column < d(); ++column) {
      const auto [shape, rate] = posterior(statistics, column);
      set_rate(parameters, column, shape / rate);
    }
  }

  [[nodiscard]] std::unique_ptr<Predictive> predictive() const override;

  [[nodiscard]] Index moment_dimension() const override { return d(); }

  void expect(ConstValues parameters, double count, Values statistics) const override {
    std::ranges::fill(statistics, count);
    statistics[kTerms] = 0;
    for (Index column = 0; column < d(); ++column) {
      statistics[kHeader + column] *= rate_of(parameters, column);
    }
  }

  [[nodiscard]] bool match(ConstValues statistics, Values parameters) const override {
    for (Index column = 0; column < d(); ++column) {
      const double rate = statistics[kHeader + column] / n_observed(statistics, column);
      if (!(rate > 0 && rate < kInfinity)) return false;
      set_rate(parameters, column, rate);
    }
    return true;
  }

  [[nodiscard]] Index row_size() const override { return d(); }

  void draw_row(ConstValues parameters, Values row, Generator& rng) const override {
    for (Index column = 0; column < d(); ++column) {
      row[column] = poisson_variate(rng, rate_of(parameters, column));
    }
  }

  [[nodiscard]] Index stored_size() const override { return d(); }

  void store(ConstValues parameters, Values stored) const override {
    for (Index column = 0; column < d(); ++column) stored[column] = rate_of(parameters, column);
  }

  void restore(ConstValues stored, Values parameters) const override {
    for (Index column = 0; column < d(); ++column) set_rate(parameters, column, stored[column]);
  }

  [[nodiscard]] Costs costs() const override { return costs_given(10); }

 private:
  [[nodiscard]] double rate_of(ConstValues parameters, Index column) const {
    return -parameters[d() + column];
  }

  void set_rate(Values parameters, Index column, double rate) const {
    parameters[column] = floored_log(rate);
    parameters[d() + column] = -rate;
  }

  [[nodiscard]] double log_kernel(Gamma law, ConstValues parameters, Index column) const {
    return (law.shape - 1) * parameters[column] - law.rate * rate_of(parameters, column);
  }

  std::vector<Gamma> priors_;
  double log_prior_volume_ = 0;
};

/// A negative binomial in each column: a rising factorial times a part linear in the features.
class NegativeBinomials final : public Predictive {
 public:
  explicit NegativeBinomials(const Poisson& family) : family_(family) {}

  void set_cluster(Label cluster, ConstValues statistics) override {
    const Index d = family_.d();
    Cached& cached = room(clusters_, cluster + 1)[cluster];
    cached.statistics.assign(statistics.begin(), statistics.end());
    for (std::vector<double>& slopes : cached.slopes) slopes.assign(2 * d, 0);
    for (Index column = 0; column < d; ++column) {
      const auto [shape, rate] = family_.posterior(statistics, column);
      cached.slopes[kStranger][column] = -std::log1p(rate);
      cached.slopes[kStranger][d + column] = -shape * std::log1p(1 / rate);
      if (family_.n_observed(statistics, column) == 0) continue;
      const double without = family_.posterior(statistics, column, 0).rate;
      cached.slopes[kMember][column] = -std::log(without);
      cached.slopes[kMember][d + column] = -shape * std::log1p(1 / without);
    }
  }

  void set_window(Rows rows) override { rows_ = rows; }

  void score(Label cluster, const Label* labels, double offset, double member_offset,
             float* out) override {
    const Cached& cached = clusters_[cluster];
    const CountTable& table = family_.table();
    const std::array constants{offset + table.sum_over_ones(cached.slopes[kStranger]),
                               member_offset + table.sum_over_ones(cached.slopes[kMember])};
    std::fill_n(out, kWindow, 0.0F);
    for (Index lane = 0; lane < rows_.size(); ++lane) {
      const Index role = labels[lane] == cluster ? kMember : kStranger;
      double sum = constants[role] + table.term(rows_[lane]);
      RisingProduct rising;
      for (const auto [feature, count] : table.entries(rows_[lane])) {
        sum += count * cached.slopes[role][feature];
        if (feature >= family_.d()) continue;
        const double removed = role == kMember ? count : 0;
        rising.multiply(family_.posterior(cached.statistics, feature, removed).shape, count);
      }
      out[lane] = static_cast<float>(sum + rising.log());
    }
  }

 private:
  static constexpr Index kStranger = 0;
  static constexpr Index kMember = 1;

  struct Cached {
    std::vector<double> statistics;
    std::array<std::vector<double>, 2> slopes;
  };

  const Poisson& family_;
  std::vector<Cached> clusters_;
  Rows rows_{0, 0};
};

std::unique_ptr<Predictive> Poisson::predictive() const {
  return std::make_unique<NegativeBinomials>(*this);
}

CountTable table_of(DataView counts) {
  const Index d = counts.n_columns;
  const bool is_complete = !has_missing_cells(counts);
  CountTable table(2 * d, is_complete ? d : 0);
  for (Index row = 0; row < counts.n_rows; ++row) {
    double term = 0;
    for (Index column = 0; column < d; ++column) {
      const double count = counts.at(row, column);
      if (std::isnan(count)) continue;
      table.add_entry(column, count);
      if (!is_complete) table.add_entry(d + column, 1);
      term -= log_gamma(count + 1);
    }
    table.end_row(term);
  }
  table.finish();
  return table;
}

std::vector<std::optional<double>> given(const std::vector<double>& values, Index n_columns,
                                         std::string_view name) {
  if (values.empty()) return std::vector<std::optional<double>>(n_columns);
  const std::vector<double> all = for_each_column(values, n_columns, name);
  return {all.begin(), all.end()};
}

Gamma prior_of(const ColumnScale& scale, std::optional<double> shape, std::optional<double> rate) {
  constexpr double kShape = 0.5;
  if (shape) require_pseudocount(*shape, "shape");
  if (rate) {
    require(*rate >= 1e-15 && *rate <= 1e15, "rate must be between 1e-15 and 1e15; got ", *rate);
  }
  // A prior about the column's own mean would let many tiny clusters imitate one.
  const double mean = std::max(scale.highest, 1.0) / 2;
  if (!rate) rate = shape.value_or(kShape) / mean;
  const Gamma prior{shape.value_or(*rate * mean), *rate};
  require_positive(prior.shape, "shape");
  require_positive(prior.rate, "rate");
  return prior;
}

}  // namespace
}  // namespace count_family

std::unique_ptr<Family> make_family(DataView counts, std::span<const ColumnScale> scales,
                                    const PoissonPrior& prior) {
  using namespace count_family;
  const Index d = counts.n_columns;
  check_whole_numbers(counts, "a count");
  require(std::ssize(scales) == d, "each column needs one scale");
  const auto shapes = given(prior.shape, d, "shape");
  const auto rates = given(prior.rate, d, "rate");
  std::vector<Gamma> priors(d);
  for (Index column = 0; column < d; ++column) {
    priors[column] = prior_of(scales[column], shapes[column], rates[column]);
  }
  return std::make_unique<Poisson>(table_of(counts), std::move(priors));
}

}  // namespace dimmix
