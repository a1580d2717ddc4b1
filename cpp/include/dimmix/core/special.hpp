#pragma once

#include <algorithm>
#include <cmath>

#include "dimmix/core/types.hpp"

namespace dimmix {

inline constexpr double kLogTwoPi = 1.8378770664093454836;

/// log Γ(x) for x > 0. Unlike std::lgamma it writes no global, so threads may share it.
double log_gamma(double x);

inline double log_beta(double a, double b) {
  return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
}

// Rising factorials x^(k) = Γ(x + k) / Γ(x), without the cancellation of two large log gammas.

/// log(x^(k) / xᵏ), for x > 0 and k ≥ 0. About k² / 2x when x is much the larger.
double log_rising_excess(double x, double k);

/// log x^(k).
double log_rising(double x, double k);

/// log((x + gap)^(k) / x^(k)), for x > 0 and gap, k ≥ 0.
double log_rising_ratio(double x, double gap, double k);

/// log x^(count), sooner: to an absolute error near 1e-10, where log_rising keeps a relative one.
double quick_log_rising(double x, Index count);

/// log(eᵃ + eᵇ); either may be -∞.
inline double log_add(double a, double b) {
  const auto [low, high] = std::minmax(a, b);
  return low == -kInfinity ? high : high + std::log1p(std::exp(low - high));
}

inline double log_sum(ConstValues logs) {
  if (logs.empty()) return -kInfinity;
  const double top = *std::ranges::max_element(logs);
  if (!std::isfinite(top)) return top;
  double sum = 0;
  for (const double value : logs) sum += std::exp(value - top);
  return top + std::log(sum);
}

/// The logarithm of a product of many positive factors, for the price of few logarithms.
class LogProduct {
 public:
  void multiply(double factor) {
    const double next = product_ * factor;
    if (next > 1e-280 && next < 1e280) {
      product_ = next;
    } else {
      log_ += std::log(product_) + std::log(factor);
      product_ = 1;
    }
  }
  [[nodiscard]] double log() const { return log_ + std::log(product_); }

 private:
  double product_ = 1;
  double log_ = 0;
};

}  // namespace dimmix
