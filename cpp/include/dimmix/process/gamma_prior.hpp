#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "dimmix/core/error.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {

/// The prior by which a concentration is learned.
struct GammaPrior {
  double shape;
  double rate;

  void check(std::string_view owner = "a concentration") const {
    require_positive(shape, "the shape of " + std::string(owner) + "'s prior");
    require_positive(rate, "the rate of " + std::string(owner) + "'s prior");
  }

  /// Up to a constant.
  [[nodiscard]] double log_density(double value) const {
    return (shape - 1) * std::log(value) - rate * value;
  }

  /// A slice step in the logarithm, which keeps the posterior under this prior cut to `range`.
  template <class LogLikelihood>
  double update(double value, Interval range, double width, const LogLikelihood& log_likelihood,
                Generator& rng) const {
    const auto log_posterior = [&](double log_value) {
      const double point = std::exp(log_value);
      if (!range.holds(point)) return -kInfinity;
      return log_likelihood(point) + log_density(point) + log_value;
    };
    const double drawn = std::exp(slice_step(rng, std::log(value), width, log_posterior));
    return range.holds(drawn) ? drawn : value;
  }
};

}  // namespace dimmix
