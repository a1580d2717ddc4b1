#include "franchise/numerics.hpp"

#include "dimmix/core/special.hpp"
#include "process/rising.hpp"

namespace dimmix {

void require_moderate(double value, std::optional<GammaPrior> prior, std::string_view name) {
  require(is_moderate(value), name, " must be between 1e-10 and 1e10; got ", value);
  if (!prior) return;
  require_positive(prior->shape, "the shape of a concentration's prior");
  require_positive(prior->rate, "the rate of a concentration's prior");
}

double draw_positive(double value, GammaPrior prior,
                     const std::function<double(double)>& log_likelihood, Generator& rng) {
  const auto log_density = [&](double log_value) {
    const double point = std::exp(log_value);
    if (!is_moderate(point)) return -kInfinity;
    return log_likelihood(point) + log_gamma_prior(prior, point) + log_value;
  };
  const double drawn = std::exp(slice_step(rng, std::log(value), 0.5, log_density));
  return is_moderate(drawn) ? drawn : value;
}

double quick_log_rising(double x, Index count) {
  const auto steps = static_cast<double>(count);
  if (x > 1e4) return log_rising(x, steps);
  if (count > 24) return log_gamma(x + steps) - log_gamma(x);
  double product = 1;
  for (Index step = 0; step < count; ++step) product *= x + static_cast<double>(step);
  return std::log(product);
}

}  // namespace dimmix
