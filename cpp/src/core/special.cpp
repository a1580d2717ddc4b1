#include "dimmix/core/special.hpp"

#include <array>

namespace dimmix {

double log_gamma(double x) {
  // Stirling's series, after lifting x to where seven terms reach double precision.
  constexpr double kLarge = 10;
  constexpr std::array kSeries{1.0 / 156,  -691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                               1.0 / 1260, -1.0 / 360,      1.0 / 12};
  if (x == 1 || x == 2) return 0;
  if (x == kInfinity) return x;
  double lifted = 1;
  while (x < kLarge) lifted *= x++;
  const double inverse = 1 / x;
  double series = 0;
  for (const double coefficient : kSeries) series = series * inverse * inverse + coefficient;
  const double stirling = (x - 0.5) * std::log(x) - x + 0.5 * kLogTwoPi + series * inverse;
  return lifted == 1 ? stirling : stirling - std::log(lifted);
}

}  // namespace dimmix
