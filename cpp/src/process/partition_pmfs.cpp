#include "dimmix/process/partition_pmfs.hpp"

#include <algorithm>
#include <cmath>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "process/partition_kernel.hpp"
#include "process/stirling_ratios.hpp"

namespace dimmix {
namespace {

constexpr Index kListedInFull = 10'000;
constexpr double kMostWork = 1e10;

// A number of clusters that a Pitman-Yor process passes with probability below `mass`. This is
// Markov's inequality on the rising moments of α/σ + T, which have a closed form.
double pitman_yor_upper_count(double alpha, double discount, double n, double mass) {
  if (alpha > 1e30) return n;
  const double sigma = std::max(discount, 1e-6);  // a larger discount only adds clusters
  const auto is_rare = [&](double count) {
    for (int power = 0; power < 80; ++power) {
      const double order = std::ldexp(1.0, power);
      const double log_bound = log_rising_ratio(alpha + 1, order * sigma, n - 1) -
                               log_rising_ratio((alpha + sigma) / sigma, count, order);
      if (log_bound < std::log(mass)) return true;
    }
    return false;
  };
  double count = 1;
  while (count < n && !is_rare(count)) count = std::ceil(1.05 * count);
  return std::min(count, n);
}

double clusters_upper_count(const PartitionLaw& law, Index n) {
  if (n <= kListedInFull) return n;
  const double concentration = law.concentration();
  if (!law.count_prior()) {
    return pitman_yor_upper_count(concentration, law.discount(), n, kDroppedMass);
  }
  // Given S, a point is less likely to open a cluster than under a DP with α = γS.
  const double components = law.components_series(0, 0).upper_count(kDroppedMass / 2);
  return std::min(components,
                  pitman_yor_upper_count(concentration * components, 0, n, kDroppedMass / 2));
}

// Like log_prob of one cluster, without the cancellation of two logs of size n log n.
double log_prob_of_one_cluster(const PartitionLaw& law, Index n) {
  const double concentration = law.concentration();
  const CountPrior* prior = law.count_prior();
  if (!prior) return -log_rising_ratio(1 - law.discount(), concentration + law.discount(), n - 1);
  // Bayes' rule, at any count s: p(T = 1) = q(s) p(T = 1 | s) / p(s | T = 1).
  const CountSeries series = law.components_series(n, 1);
  const double s = std::ranges::max(series.pieces(), {}, &CountSeries::Piece::log_share).first;
  return prior->log_pmf(s) + std::log(s) -
         log_rising_ratio(concentration, concentration * (s - 1), n) -
         series.log_probability(*prior, PartitionKernel(n, 1, concentration), s);
}

}  // namespace

std::vector<double> n_clusters_pmf(const PartitionLaw& law, Index n, std::optional<Index> last) {
  require_partition_counts(n, 0);
  const double listed = last ? *last : clusters_upper_count(law, n);
  const CountPrior* prior = law.count_prior();
  const auto most = static_cast<Index>(
      std::min({listed, static_cast<double>(n), prior ? prior->highest() : kInfinity}));
  require(most < 2 || stirling_ratios_work(n, most, law.join_offset()) <= kMostWork,
          "the prior of the number of clusters would have to be worked out up to ", most,
          ", which takes too long; ask for fewer with max_clusters");
  std::vector<double> pmf = zeros_up_to(listed);
  if (n == 0) pmf[0] = 1;
  if (most == 0) return pmf;

  // p(t) = v_n(t) B(n, t), so one step up in t multiplies it by the new-cluster weight.
  const std::vector<double> log_ratios = log_stirling_ratios(n, most, law.join_offset());
  PartitionLaw own = prior ? PartitionLaw::finite_mixture(*prior, law.concentration())
                           : PartitionLaw::dirichlet(law.concentration(), law.discount());
  double log_mass = log_prob_of_one_cluster(law, n);
  for (Index t = 1; t <= most; ++t) {
    if (t > 1) log_mass += own.log_open_weight(n, t - 1) - log_ratios[t];
    pmf[t] = std::exp(log_mass);
  }
  return pmf;
}

std::vector<double> n_components_pmf(const PartitionLaw& law, Index n, Index t,
                                     std::optional<Index> last) {
  const CountSeries series = law.components_series(n, t);
  return terms_pmf(series, *law.count_prior(), PartitionKernel(n, t, law.concentration()), last);
}

}  // namespace dimmix
