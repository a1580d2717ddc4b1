#include "dimmix/process/feature_law.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/process/pmf.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

constexpr double kLongestHeavyTail = 1e4;
constexpr double kLongestPmf = 1e6;

void require_parameter(double value, std::string_view name) {
  require_positive(value, name);
  require_between(value, 1 / FeatureLaw::kLargest, FeatureLaw::kLargest, name);
}

void require_counts(Index n, Index t) {
  require(std::min(n, t) >= 0 && std::max(n, t) <= FeatureLaw::kMostCount,
          "the numbers of rows and of features must be between 0 and ", FeatureLaw::kMostCount,
          "; got ", n, " and ", t);
  require(n > 0 || t == 0, "with no rows there are no features; got ", t);
}

double harmonic(Index n) {
  if (n > 200) {
    const double inverse = 1.0 / n;
    const double square = inverse * inverse;
    return std::log(n) + std::numbers::egamma + inverse / 2 - square * (1.0 / 12 - square / 120);
  }
  double sum = 0;
  for (Index term = n; term > 0; --term) sum += 1.0 / term;
  return sum;
}

/// g(s) = C(s, t) c^(s-t): how t used features depend on the number of features s, when each goes
/// unused with probability c < 1.
class FeatureKernel final : public CountKernel {
 public:
  FeatureKernel(Index t, double log_unused) : t_(t), log_unused_(log_unused) {}

  [[nodiscard]] double first() const override { return t_; }
  [[nodiscard]] double log_at(double count) const override {
    return log_rising_ratio(1, count - t_, t_) + (count - t_) * log_unused_;
  }
  [[nodiscard]] double log_ratio(double count, double step) const override {
    return log_rising_ratio(count - (t_ - 1), step, t_) + step * log_unused_;
  }
  [[nodiscard]] double power() const override { return kInfinity; }
  [[nodiscard]] double power_law_from() const override { return t_; }

 private:
  double t_;
  double log_unused_;
};

}  // namespace

FeatureLaw::FeatureLaw(std::optional<CountPrior> prior, double rate, double a, double b)
    : prior_(std::move(prior)), rate_(rate), a_(a), b_(b) {}

FeatureLaw FeatureLaw::finite(CountPrior prior, double a, double b) {
  require_parameter(a, "a");
  require_parameter(b, "b");
  return {std::move(prior), 0, a, b};
}

FeatureLaw FeatureLaw::poisson(double mean, double a, double b) {
  FeatureLaw law = finite(CountPrior::poisson(mean), a, b);
  law.rate_ = mean;
  return law;
}

FeatureLaw FeatureLaw::buffet(double alpha) {
  require_parameter(alpha, "alpha");
  return {std::nullopt, alpha, 0, 1};
}

double FeatureLaw::log_unused(Index n) const {
  // Where rounding would hide it, the first row's factor still keeps c_n below 1.
  return n == 0 ? 0 : -std::max(log_rising_ratio(b_, a_, n), std::log1p(a_ / b_));
}

double FeatureLaw::reach(Index n) const {
  return prior_ ? -std::expm1(log_unused(n)) : harmonic(n);
}

double FeatureLaw::most_components() const { return prior_ ? prior_->highest() : kInfinity; }

double FeatureLaw::log_v(Index n, Index t) {
  require_counts(n, t);
  if (n == 0) return 0;
  if (rate_ > 0) return t * std::log(rate_) - log_gamma(t + 1.0) - rate_ * reach(n);
  if (t > most_components()) return -kInfinity;
  return cached_series(n, t).log_sum();
}

const CountSeries& FeatureLaw::cached_series(Index n, Index t) {
  return series_.get(n, t, [&] { return components_series(n, t); });
}

double FeatureLaw::log_column(Index n, Index m) const {
  if (!prior_) return -log_rising_ratio(1, n - m, m) - std::log(m);
  return -log_rising_ratio(a_, b_, m) - log_rising_ratio(b_, a_ + m, n - m);
}

double FeatureLaw::log_prob(Index n, std::span<const Index> sizes) {
  double sum = log_v(n, std::ssize(sizes));
  for (const Index size : sizes) {
    require(size > 0 && size <= n, "a column's sum must be between 1 and ", n, "; got ", size);
    sum += log_column(n, size);
  }
  return sum;
}

CountSeries FeatureLaw::components_series(Index n, Index t, double depth) const {
  if (!prior_) refuse("the Indian buffet process has infinitely many features");
  require_counts(n, t);
  require(t <= prior_->highest(), "the prior allows at most ", prior_->highest(),
          " features, so there cannot be ", t);
  if (n == 0) return {*prior_, FlatKernel(), depth};
  return {*prior_, FeatureKernel(t, log_unused(n)), depth};
}

double FeatureLaw::draw_n_components(Index n, Index t, Generator& rng) {
  if (!prior_) return kInfinity;
  require(n > 0, "there must be at least one row");
  return cached_series(n, t).draw(*count_prior(), FeatureKernel(t, log_unused(n)), rng);
}

std::vector<double> FeatureLaw::n_features_pmf(Index n, std::optional<Index> last) const {
  require_counts(n, 0);
  // Given S the count is binomial, and under the IBP it is Poisson: Bernstein's bound serves both.
  const double components = prior_ ? components_series(0, 0).upper_count(kDroppedMass / 4) : rate_;
  const double mean = n == 0 ? 0 : components * reach(n);
  double end = std::min(std::ceil(mean + 8 * std::sqrt(mean) + 20), most_components());
  if (prior_ && prior_->tail_index() < kInfinity) end = std::min(end, kLongestHeavyTail);
  std::vector<double> pmf = zeros_up_to(last ? *last : end, kLongestPmf);

  FeatureLaw own = *this;
  pmf[0] = std::exp(own.log_v(n, 0));
  for (Index t = 1; n > 0 && t < std::ssize(pmf); ++t) {
    pmf[t] = std::exp(own.log_v(n, t) + t * std::log(reach(n)));
  }
  for (double dropped = pmf.back(); !last && pmf.size() > 1 && dropped < kDroppedMass / 2;) {
    pmf.pop_back();
    dropped += pmf.back();
  }
  return pmf;
}

std::vector<double> FeatureLaw::n_components_pmf(Index n, Index t,
                                                 std::optional<Index> last) const {
  require(n > 0, "there must be at least one row");
  const CountSeries series = components_series(n, t);
  return terms_pmf(series, *count_prior(), FeatureKernel(t, log_unused(n)), last);
}

std::vector<std::vector<std::uint8_t>> FeatureLaw::draw_columns(Index n, Generator& rng) const {
  require(n >= 0 && n <= kMostEntries, "a draw has at most ", kMostEntries, " rows; got ", n);
  // Drawing S first gives each row's new features the law that v'_n(t) states, with no series.
  double untasted = prior_ ? components_series(0, 0).draw(*prior_, FlatKernel(), rng) : 0;
  const double expected = (prior_ ? untasted : rate_) * reach(n);
  require(expected * std::max<Index>(n, 100) <= kMostEntries, "this draw would have about ",
          expected, " features, past the limit of ", kMostEntries, " entries or ",
          kMostEntries / 100, " features");
  std::vector<std::vector<std::uint8_t>> columns;
  std::vector<Index> sizes;
  for (Index row = 0; row < n; ++row) {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      columns[k][row] = uniform(rng) * (row + a_ + b_) < sizes[k] + a_ ? 1 : 0;
      sizes[k] += columns[k][row];
    }
    // New features arrive in a unit of time, each untasted one at its own rate.
    const double rate_of_each = std::log1p(a_ / (b_ + row));
    const auto wait = [&] {
      return exponential(rng) / (prior_ ? untasted * rate_of_each : rate_ / (row + 1));
    };
    for (double time = wait(); time < 1;) {
      columns.emplace_back(n)[row] = 1;
      sizes.push_back(1);
      --untasted;
      time += wait();
    }
  }
  shuffle(rng, std::span(columns));
  return columns;
}

}  // namespace dimmix
