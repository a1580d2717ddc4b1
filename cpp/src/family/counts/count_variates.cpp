// Both reduce a large problem by drawing an order statistic, so they are exact at any size.
#include "family/counts/count_variates.hpp"

#include "dimmix/random/variates.hpp"

namespace dimmix::count_family {
namespace {

constexpr double kFew = 16;

}  // namespace

double binomial_variate(Generator& rng, double trials, double chance) {
  double count = 0;
  while (trials > kFew) {
    const double rank = std::floor(trials / 2);
    const double below = gamma_variate(rng, rank);
    const double middle = below / (below + gamma_variate(rng, trials + 1 - rank));
    if (middle < chance) {
      count += rank;
      trials -= rank;
      chance = (chance - middle) / (1 - middle);
    } else {
      trials = rank - 1;
      chance /= middle;
    }
  }
  for (int trial = 0; trial < trials; ++trial) count += uniform(rng) < chance;
  return count;
}

double poisson_variate(Generator& rng, double mean) {
  double count = 0;
  while (mean > kFew) {
    const double rank = std::floor(0.875 * mean);
    const double arrival = gamma_variate(rng, rank);
    if (arrival > mean) return count + binomial_variate(rng, rank - 1, mean / arrival);
    count += rank;
    mean -= arrival;
  }
  const double level = std::exp(-mean);
  double product = uniform(rng);
  for (; product > level; ++count) product *= uniform(rng);
  return count;
}

}  // namespace dimmix::count_family
