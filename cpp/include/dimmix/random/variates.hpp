// Variates of our own, since those of <random> differ between standard libraries.
#pragma once

#include <cmath>
#include <utility>

#include "dimmix/core/types.hpp"
#include "dimmix/random/generator.hpp"

namespace dimmix {

/// Uniform strictly between 0 and 1.
inline double uniform(Generator& rng) { return (static_cast<double>(rng() >> 12) + 0.5) * 0x1p-52; }

/// Uniform on 0, ..., count - 1.
inline Index uniform_index(Generator& rng, Index count) {
  return static_cast<Index>((static_cast<__uint128_t>(rng()) * count) >> 64);
}

inline double exponential(Generator& rng) { return -std::log(uniform(rng)); }

/// A Metropolis-Hastings decision. A NaN ratio is refused.
inline bool accept(Generator& rng, double log_ratio) {
  return log_ratio >= 0 || uniform(rng) < std::exp(log_ratio);
}

double normal(Generator& rng);

/// A standard normal, given that it lies between the bounds. They may be infinite or far out.
double truncated_normal(Generator& rng, double lower, double upper);

/// Gamma with rate 1. Small shapes underflow to 0: use log_gamma_variate for them.
double gamma_variate(Generator& rng, double shape);
double log_gamma_variate(Generator& rng, double shape);

/// Gamma(shape, rate), given that it lies between the bounds.
double truncated_gamma(Generator& rng, double shape, double rate, double lower, double upper);

/// log(x) and log(1 - x), for x ~ Beta(a, b).
std::pair<double, double> log_beta_variate(Generator& rng, double a, double b);

/// These counts are doubles, since a draw from a wide prior can pass any integer type.
double binomial_variate(Generator& rng, double trials, double chance);
double poisson_variate(Generator& rng, double mean);

/// An index drawn in proportion to `weights`, which need not sum to 1.
Index categorical(Generator& rng, ConstValues weights);

/// The same from log weights, which it overwrites.
Index categorical_from_logs(Generator& rng, Values log_weights);

template <class Item>
void shuffle(Generator& rng, std::span<Item> items) {
  for (Index left = std::ssize(items); left > 1; --left) {
    std::swap(items[left - 1], items[uniform_index(rng, left)]);
  }
}

/// One step of Neal's (2003) slice sampler, with stepping out, from `start`.
template <class LogDensity>
double slice_step(Generator& rng, double start, double width, LogDensity log_density) {
  constexpr Index kMostSteps = 64;
  const double level = log_density(start) - exponential(rng);
  double lower = start - width * uniform(rng);
  double upper = lower + width;
  Index steps_down = uniform_index(rng, kMostSteps);
  Index steps_up = kMostSteps - 1 - steps_down;
  while (steps_down-- > 0 && log_density(lower) > level) lower -= width;
  while (steps_up-- > 0 && log_density(upper) > level) upper += width;
  while (true) {
    const double point = lower + (upper - lower) * uniform(rng);
    if (point == start || log_density(point) > level) return point;
    (point < start ? lower : upper) = point;
  }
}

}  // namespace dimmix
