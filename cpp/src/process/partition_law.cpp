#include "dimmix/process/partition_law.hpp"

#include <cmath>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "process/partition_kernel.hpp"

namespace dimmix {
namespace {

double pitman_yor_log_v(double alpha, double discount, double n, double t) {
  if (n == 0) return 0;
  // The product has no factor for the first cluster, whose weight is α.
  if (t == 0) return -log_rising(alpha + 1, n - 1) - (alpha > 0 ? std::log(alpha) : 0);
  const double second = alpha + discount;
  const double opened =
      second / discount < kInfinity ? log_rising_excess(second / discount, t - 1) : 0;
  // The leading powers cancel when α is large and t is near n.
  const double log_quotient =
      second > 1e-3 ? std::log1p((1 - discount) / second) : std::log1p(alpha) - std::log(second);
  return opened - log_rising_excess(alpha + 1, n - 1) - (t - 1) * log_quotient -
         (n - t) * std::log1p(alpha);
}

}  // namespace

void require_partition_counts(Index n, Index t) {
  require(n >= 0 && n <= PartitionLaw::kMostPoints, "the number of points must be between 0 and ",
          PartitionLaw::kMostPoints, "; got ", n);
  require(t >= 0 && t <= n, "the number of clusters must be between 0 and the number of points, ",
          n, "; got ", t);
}

PartitionLaw::PartitionLaw(std::optional<CountPrior> prior, double concentration, double discount)
    : prior_(std::move(prior)), discount_(discount) {
  set_concentration(concentration);
}

PartitionLaw PartitionLaw::finite_mixture(CountPrior prior, double gamma) {
  require(prior.lowest() >= 1,
          "the prior puts mass on 0 components, but a mixture needs at least one; shift it with "
          "loc=1");
  return {std::move(prior), gamma, 0};
}

PartitionLaw PartitionLaw::dirichlet(double alpha, double discount) {
  require(discount >= 0 && discount < 1, "discount must be at least 0 and below 1; got ", discount);
  return {std::nullopt, alpha, discount};
}

void PartitionLaw::set_concentration(double concentration) {
  if (prior_) {
    require_positive(concentration, "gamma");
    require_between(concentration, kLeastGamma, kMostGamma, "gamma");
  } else if (discount_ == 0) {
    require_positive(concentration, "alpha");
  } else {
    require(concentration > -discount_ && concentration < kInfinity,
            "alpha must be finite and above -discount; got ", concentration);
  }
  if (concentration == concentration_) return;
  concentration_ = concentration;
  coefficients_.clear();
  series_.clear();
}

const PartitionLaw::Coefficients& PartitionLaw::compute_coefficients(Index n, Index t) {
  require_partition_counts(n, t);
  const CountSeries series(*count_prior(), PartitionKernel(n, t, concentration_));
  const double log_gamma = std::log(concentration_);
  // v_n(t + 1) / v_n(t) is the mean of S - t given t, so no two huge logs are subtracted.
  const double log_open_weight = log_gamma + series.log_mean_excess();
  const double log_v = t == n && n <= 1 ? 0 - n * log_gamma : series.log_sum();
  return coefficients_.insert(n, t, {log_v, log_open_weight, std::exp(log_open_weight)});
}

double PartitionLaw::log_open_weight(Index n, Index t) {
  return prior_ ? coefficients(n, t).log_open_weight : std::log(open_weight(n, t));
}

double PartitionLaw::log_v(Index n, Index t) {
  if (prior_) return coefficients(n, t).log_v;
  require_partition_counts(n, t);
  return pitman_yor_log_v(concentration_, discount_, n, t);
}

double PartitionLaw::log_prob(std::span<const Index> sizes) {
  const Index t = std::ssize(sizes);
  Index n = 0;
  double log_joins = 0;
  for (const Index size : sizes) {
    require(size > 0 && size <= kMostPoints - n,
            "cluster sizes must be positive, and sum to at most ", kMostPoints, "; got ", size);
    n += size;
    log_joins += log_rising(1 + join_offset(), size - 1);
  }
  return log_v(n, t) + log_joins + (prior_ ? t * std::log(concentration_) : 0);
}

CountSeries PartitionLaw::components_series(Index n, Index t, double depth) const {
  if (!prior_) refuse("a Dirichlet or Pitman-Yor process has infinitely many components");
  require_partition_counts(n, t);
  require(t <= prior_->highest(), "the prior allows at most ", prior_->highest(),
          " components, so there cannot be ", t, " clusters");
  return {*prior_, PartitionKernel(n, t, concentration_), depth};
}

double PartitionLaw::draw_n_components(Index n, Index t, Generator& rng) {
  if (!prior_) return kInfinity;
  const CountSeries& series = series_.get(n, t, [&] { return components_series(n, t); });
  return series.draw(*prior_, PartitionKernel(n, t, concentration_), rng);
}

}  // namespace dimmix
