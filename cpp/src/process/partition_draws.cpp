#include "dimmix/process/partition_draws.hpp"

#include <cmath>

#include "dimmix/core/error.hpp"
#include "dimmix/process/pmf.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {

std::vector<Label> draw_labels(PartitionLaw& law, Index n, Generator& rng) {
  require(n >= 0 && n <= kMostEntries, "the number of points must be between 0 and ", kMostEntries,
          "; got ", n);
  // Given S the restaurant has the same law, and needs no series for each new point.
  const double components = law.draw_n_components(0, 0, rng);
  const auto open_weight = [&](Index seated, Label t) {
    return law.count_prior() ? law.concentration() * (components - t)
                             : law.open_weight(seated + 1, t);
  };
  // A cluster's weight is 1 + join_offset() for its founder, and 1 for each who joined later.
  std::vector<Label> joined;
  std::vector<Label> labels(n);
  Label t = 0;
  for (Index seated = 0; seated < n; ++seated) {
    const double joiners = std::ssize(joined);
    const double join_weight = joiners + t * (1 + law.join_offset());
    const double level = uniform(rng) * (join_weight + open_weight(seated, t));
    if (level >= join_weight) {
      labels[seated] = t++;
    } else {
      labels[seated] = level < joiners ? joined[uniform_index(rng, std::ssize(joined))]
                                       : static_cast<Label>(uniform_index(rng, t));
      joined.push_back(labels[seated]);
    }
  }
  return labels;
}

std::vector<double> draw_weights(PartitionLaw& law, double tolerance, Index most, Generator& rng) {
  require(tolerance > 0 && tolerance < 1, "tolerance must be between 0 and 1; got ", tolerance);
  require(most >= 1 && most <= kMostEntries, "the number of weights must be between 1 and ",
          kMostEntries, "; got ", most);
  const double components = law.draw_n_components(0, 0, rng);
  const double concentration = law.concentration();
  const double log_enough = law.count_prior() ? -kInfinity : std::log(tolerance);
  std::vector<double> weights;
  double log_left = 0;
  for (Index step = 1; step <= most && log_left >= log_enough; ++step) {
    if (step == components) {
      weights.push_back(std::exp(log_left));
      break;
    }
    const auto [log_part, log_rest] =
        law.count_prior()
            ? log_beta_variate(rng, concentration, (components - step) * concentration)
            : log_beta_variate(rng, 1 - law.discount(), concentration + step * law.discount());
    weights.push_back(std::exp(log_left + log_part));
    log_left += log_rest;
  }
  return weights;
}

}  // namespace dimmix
