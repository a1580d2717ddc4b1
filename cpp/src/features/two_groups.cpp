#include "features/two_groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "features/odds.hpp"

namespace dimmix::features {
namespace {

constexpr int kMostSteps = 24;

double binary_entropy(double chance) {
  if (chance < 1e-12 || chance > 1 - 1e-12) return 0;
  return -chance * std::log(chance) - (1 - chance) * std::log1p(-chance);
}

// `variance_of(groups)` gives a group's variance along the gap, which it may first shrink.
template <class Variance>
TwoGroups fit(const Matrix& points, std::vector<double> start, Variance variance_of, double& work) {
  const Index n = points.n_rows();
  TwoGroups groups{std::move(start)};
  for (int step = 0; step < kMostSteps; ++step) {
    const double count = std::accumulate(groups.chances.begin(), groups.chances.end(), 0.0);
    const double share = groups.share = std::clamp(count, 0.5, n - 0.5) / n;
    groups.gap.assign(points.n_columns(), 0);
    const double weight = 1 / (n * share * (1 - share));
    for (Index row = 0; row < n; ++row) {
      if (groups.chances[row] > 1e-9)
        add_scaled(groups.gap, weight * groups.chances[row], points[row]);
    }
    const double precision = 1 / variance_of(groups);
    const double offset =
        std::log(share / (1 - share)) - precision * (0.5 - share) * dot(groups.gap, groups.gap);
    double change = 0;
    for (Index row = 0; row < n; ++row) {
      const double log_odds = offset + precision * dot(groups.gap, points[row]);
      const double chance = logistic(std::clamp(log_odds, -40.0, 40.0));
      change += std::abs(chance - groups.chances[row]);
      groups.chances[row] = chance;
    }
    work += n * (10 + 0.4 * points.n_columns());
    if (change < 0.005 * n * std::min(share, 1 - share)) break;
  }
  return groups;
}

double between_variance(const TwoGroups& groups) {
  return groups.share * (1 - groups.share) * dot(groups.gap, groups.gap);
}

}  // namespace

TwoGroups TwoGroups::in_noise(const Matrix& points, std::vector<double> start, double gap_variance,
                              double& work) {
  const double total = dot(points.cells(), points.cells()) / points.n_rows();
  const auto variance_of = [&](TwoGroups& groups) {
    const double variance =
        std::max((total - between_variance(groups)) / points.n_columns(), 1e-12);
    const double count = points.n_rows() * groups.share * (1 - groups.share);
    for (double& entry : groups.gap) entry *= count / (count + variance / gap_variance);
    return variance;
  };
  return fit(points, std::move(start), variance_of, work);
}

TwoGroups TwoGroups::in_whitened(const Matrix& points, std::vector<double> start, double& work) {
  const auto variance_of = [](const TwoGroups& groups) {
    return std::max(1 - between_variance(groups), 1e-9);
  };
  TwoGroups groups = fit(points, std::move(start), variance_of, work);
  groups.gain = groups.entropy() - points.n_rows() * (0.5 * std::log(variance_of(groups)) +
                                                      binary_entropy(groups.share));
  return groups;
}

double TwoGroups::entropy() const {
  double sum = 0;
  for (const double chance : chances) sum += binary_entropy(chance);
  return sum;
}

void centre(Matrix& points) {
  std::vector<double> mean(points.n_columns());
  const Index n = points.n_rows();
  for (Index row = 0; row < n; ++row) add_scaled(mean, 1.0 / n, points[row]);
  for (Index row = 0; row < n; ++row) add_scaled(points[row], -1, mean);
}

}  // namespace dimmix::features
