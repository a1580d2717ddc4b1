#pragma once

#include <functional>
#include <memory>

#include "dimmix/core/types.hpp"

namespace dimmix {

/// A distribution q on 0, 1, 2, ...: the prior on a number of components or features.
///
/// A cheap-to-copy, immutable value. Counts are doubles, since heavy tails pass 2⁶³. The named
/// families follow the conventions of scipy.stats, and `loc` shifts their support.
class CountPrior {
 public:
  /// The limit on parameters, on their reciprocals, and on the counts of a finite support.
  static constexpr double kLargest = 1e12;
  /// From this count on, q is a power law to double precision, or has no mass to speak of.
  static constexpr double kPowerLawFrom = 1e45;

  static CountPrior geometric(double p, double loc = 0);  // from loc + 1
  static CountPrior poisson(double mean, double loc = 0);
  static CountPrior negative_binomial(double n, double p, double loc = 0);
  static CountPrior beta_negative_binomial(double n, double a, double b, double loc = 0);
  static CountPrior uniform(double low, double high, double loc = 0);  // `high` is left out
  static CountPrior zipf(double a, double loc = 0);                    // from loc + 1

  /// A finite support, given as rising counts. The masses must sum to 1, and may be 0.
  static CountPrior table(ConstValues counts, ConstValues log_masses);

  /// Any log-pmf on lowest, lowest + 1, ... It may take any shape below `smooth_from`. From there
  /// on it must be -∞, or fall and be smooth in a real argument, as formulas with log Γ are.
  /// Chains on several threads call it at once.
  static CountPrior from_log_pmf(std::function<double(double)> log_pmf, double lowest,
                                 double smooth_from = 10'000);

  /// -∞ outside the support.
  [[nodiscard]] double log_pmf(double count) const;
  [[nodiscard]] double lowest() const;
  /// May be kInfinity.
  [[nodiscard]] double highest() const;

  // What a CountSeries needs to know.

  /// log(q(count + step) / q(count)), accurate even where the two logs are huge. `count` is in the
  /// support. From smooth_from() on, `step` may be fractional.
  [[nodiscard]] double log_ratio(double count, double step) const;
  /// No count from `first` to `last` has a higher log-pmf than this.
  [[nodiscard]] double log_ceiling(double first, double last) const;
  /// The least count of the support that is not below `count`, or kInfinity.
  [[nodiscard]] double next_count(double count) const;
  [[nodiscard]] double smooth_from() const;
  /// The mass beyond s falls as s to the minus this. It is kInfinity for a light tail.
  [[nodiscard]] double tail_index() const;

 private:
  struct Curve;
  struct Parts;

  explicit CountPrior(Parts parts);
  static CountPrior normalised(Curve curve);
  static CountPrior point_mass(double count);

  std::shared_ptr<const Parts> parts_;
};

}  // namespace dimmix
