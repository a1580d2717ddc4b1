#pragma once

#include <vector>

#include "dimmix/process/count_prior.hpp"
#include "dimmix/random/generator.hpp"

namespace dimmix {

/// A likelihood g(s) of a count s: positive and unimodal from first() on, smooth for real
/// s > first() - 1, and a power law in the end.
class CountKernel {
 public:
  virtual ~CountKernel() = default;

  [[nodiscard]] virtual double first() const = 0;
  [[nodiscard]] virtual double log_at(double count) const = 0;
  /// log(g(count + step) / g(count)), accurate even where the two logs are huge.
  [[nodiscard]] virtual double log_ratio(double count, double step) const = 0;
  /// From power_law_from() on, g falls as s to the minus this, to double precision. At 0, g must
  /// never fall; kInfinity stands for a faster decay than any power.
  [[nodiscard]] virtual double power() const = 0;
  [[nodiscard]] virtual double power_law_from() const = 0;
};

/// g(s) = 1 from `first` on, which leaves the prior, or its tail, as it is.
class FlatKernel final : public CountKernel {
 public:
  explicit FlatKernel(double first = 0) : first_(first) {}
  [[nodiscard]] double first() const override { return first_; }
  [[nodiscard]] double log_at(double /*count*/) const override { return 0; }
  [[nodiscard]] double log_ratio(double /*count*/, double /*step*/) const override { return 0; }
  [[nodiscard]] double power() const override { return 0; }
  [[nodiscard]] double power_law_from() const override { return first_; }

 private:
  double first_;
};

/// The series Σ q(s) g(s), and the distribution on s that its terms make.
///
/// The terms may peak anywhere, more than once, or fall as slowly as a power. A best-first search
/// splits the counts into stretches and drops those whose bound is negligible. It sums the short
/// ones term by term and the long, smooth ones by quadrature; an integral closes a power-law tail.
class CountSeries {
 public:
  /// A stretch of counts. Only the last can have infinite length.
  struct Piece {
    double first;
    double length;
    double log_share;    // of the whole sum
    double mean_step;    // of s - first
    double log_ceiling;  // on the terms, relative to the one at `first`
  };

  /// Draws from a power-law tail stop here, well short of overflow.
  static constexpr double kLargestDraw = 1e200;
  static constexpr double kDoubleDepth = 40;

  CountSeries() = default;
  /// Drops stretches that are below exp(-depth) of both the sum and the mean's numerator.
  CountSeries(const CountPrior& prior, const CountKernel& kernel, double depth = kDoubleDepth);

  /// -∞ if the prior ends below kernel.first(). There are then no pieces, and nothing to draw.
  [[nodiscard]] double log_sum() const { return log_sum_; }
  /// The log of the mean of s - kernel.first(). May be infinite, of either sign.
  [[nodiscard]] double log_mean_excess() const { return log_mean_excess_; }
  /// In rising order.
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  /// A count beyond which at most `share` of the sum lies: the end of a piece, so maybe kInfinity.
  [[nodiscard]] double upper_count(double share) const;

  // These take the prior and the kernel that made the series.
  [[nodiscard]] double log_probability(const CountPrior& prior, const CountKernel& kernel,
                                       double count) const;
  double draw(const CountPrior& prior, const CountKernel& kernel, Generator& rng) const;

 private:
  std::vector<Piece> pieces_;
  std::vector<double> shares_up_to_;
  double anchor_ = 0;  // a count near the bulk, against which terms are measured
  double log_anchor_share_ = 0;
  double log_sum_ = -kInfinity;
  double log_mean_excess_ = -kInfinity;
};

}  // namespace dimmix
