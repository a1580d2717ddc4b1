#include "dimmix/core/special.hpp"

#include <array>

namespace dimmix {
namespace {

// From here on, seven terms of Stirling's series reach double precision.
constexpr double kStirlingFrom = 10;

// log Γ(x) less Stirling's approximation to it, for x ≥ kStirlingFrom.
double stirling_remainder(double x) {
  constexpr std::array kSeries{1.0 / 156,  -691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                               1.0 / 1260, -1.0 / 360,      1.0 / 12};
  const double inverse = 1 / x;
  double series = 0;
  for (const double coefficient : kSeries) series = series * (inverse * inverse) + coefficient;
  return series * inverse;
}

// log(1 + u) - u, for u ≥ 0.
double log1p_minus_identity(double u) {
  if (u > 0.1) return std::log1p(u) - u;
  // log(1 + u) = 2 atanh(r), and 2r - u = -ru.
  constexpr std::array kSeries{2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3};
  const double r = u / (2 + u);
  double series = 0;
  for (const double coefficient : kSeries) series = series * (r * r) + coefficient;
  return r * (series * r * r - u);
}

}  // namespace

double log_gamma(double x) {
  if (x == 1 || x == 2) return 0;
  if (x == kInfinity) return x;
  double lifted = 1;
  while (x < kStirlingFrom) lifted *= x++;
  const double stirling = (x - 0.5) * std::log(x) - x + 0.5 * kLogTwoPi + stirling_remainder(x);
  return lifted == 1 ? stirling : stirling - std::log(lifted);
}

double log_rising_excess(double x, double k) {
  if (k == 0 || k == 1) return 0;
  if (x < kStirlingFrom) return log_gamma(x + k) - log_gamma(x) - k * std::log(x);
  const double u = k / x;
  const double remainders = stirling_remainder(x + k) - stirling_remainder(x);
  if (u > 1) return (x + k - 0.5) * std::log1p(u) - k + remainders;
  const double bend = log1p_minus_identity(u);
  return x * bend + (k - 0.5) * (u + bend) + remainders;
}

double log_rising(double x, double k) { return k * std::log(x) + log_rising_excess(x, k); }

double log_rising_ratio(double x, double gap, double k) {
  // The ratio is symmetric in gap and k, and its rounding error grows with the one used as a power.
  const auto [power, shift] = std::minmax(gap, k);
  if (power == 0) return 0;
  return power * std::log1p(shift / x) + log_rising_excess(x + shift, power) -
         log_rising_excess(x, power);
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
