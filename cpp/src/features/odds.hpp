// Events that are given by their log odds.
#pragma once

#include <algorithm>
#include <cmath>

#include "dimmix/random/variates.hpp"

namespace dimmix::features {

inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// log(1 + eˣ).
inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// True with these log odds. Most flips are long shots, which it settles with no exponential.
inline bool happens(Generator& rng, double log_odds) {
  if (log_odds < -37) return false;  // below the least uniform
  const double level = uniform(rng);
  return (log_odds > -4 || level < 0.018) && level < logistic(log_odds);
}

}  // namespace dimmix::features
