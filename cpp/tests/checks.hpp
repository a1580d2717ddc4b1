// Statistical checks that the tests share. They use nothing of the library.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace checks {

struct Estimate {
  double mean;
  double error;
};

/// The mean of a correlated series, with its standard error by batch means.
inline Estimate estimate(const std::vector<double>& series) {
  constexpr int kBatches = 40;
  const auto length = std::ssize(series) / kBatches;
  double sum = 0;
  double squares = 0;
  for (int batch = 0; batch < kBatches; ++batch) {
    const auto first = series.begin() + batch * length;
    const double mean = std::accumulate(first, first + length, 0.0) / length;
    sum += mean;
    squares += mean * mean;
  }
  const double mean = sum / kBatches;
  return {mean, std::sqrt(std::max(squares / kBatches - mean * mean, 0.0) / (kBatches - 1))};
}

/// The mean of independent values, with its standard error.
class Average {
 public:
  void add(double value) {
    ++count_;
    sum_ += value;
    squares_ += value * value;
  }
  [[nodiscard]] Estimate estimate() const {
    const double mean = sum_ / count_;
    return {mean, std::sqrt(std::max(squares_ / count_ - mean * mean, 0.0) / (count_ - 1))};
  }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

/// How many standard errors a seeded estimate may be off.
inline constexpr double kTolerance = 5;

inline testing::AssertionResult agree(Estimate found, Estimate expected) {
  const double error = std::hypot(found.error, expected.error);
  if (std::abs(found.mean - expected.mean) <= kTolerance * error + 1e-12) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << found.mean << " against " << expected.mean << ", standard error " << error;
}

/// Kolmogorov and Smirnov's test of independent draws, at a level of about 1e-4.
template <class Cdf>
testing::AssertionResult follow(std::vector<double> draws, const Cdf& cdf) {
  std::ranges::sort(draws);
  const auto count = static_cast<double>(draws.size());
  double distance = 0;
  for (std::size_t rank = 0; rank < draws.size(); ++rank) {
    distance = std::max(distance, std::abs(cdf(draws[rank]) - (rank + 0.5) / count));
  }
  if (distance * std::sqrt(count) < 2.2) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "distance " << distance << " from " << count << " draws";
}

/// The distribution function of a log density on [lower, upper], by the midpoint rule.
template <class LogDensity>
auto integrated(double lower, double upper, LogDensity log_density) {
  constexpr int kSteps = 200'000;
  const double step = (upper - lower) / kSteps;
  std::vector<double> below(kSteps);
  for (int at = 0; at < kSteps; ++at) below[at] = log_density(lower + (at + 0.5) * step);
  const double top = *std::ranges::max_element(below);
  double sum = 0;
  for (double& value : below) value = sum += std::exp(value - top);
  return [=](double x) {
    return below[static_cast<int>(std::clamp((x - lower) / step, 0.0, kSteps - 1.0))] / sum;
  };
}

template <class Draw>
std::vector<double> repeat(int count, Draw draw) {
  std::vector<double> draws(count);
  std::ranges::generate(draws, draw);
  return draws;
}

inline double normal_density(double x, double mean = 0, double deviation = 1) {
  const double z = (x - mean) / deviation;
  return std::exp(-0.5 * z * z) / deviation / std::sqrt(2 * std::numbers::pi);
}

/// The chance that a standard normal exceeds z.
inline double upper_tail(double z) { return 0.5 * std::erfc(z / std::numbers::sqrt2); }

inline double log_factorial(double count) {
  double sum = 0;
  for (int factor = 2; factor <= count; ++factor) sum += std::log(factor);
  return sum;
}

inline bool are_distinct(std::vector<double> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end();
}

/// Every partition of `n` rows, with clusters numbered in order of appearance.
inline std::vector<std::vector<int>> partitions(int n) {
  if (n == 1) return {{0}};
  std::vector<std::vector<int>> all;
  for (const auto& shorter : partitions(n - 1)) {
    for (int label = 0; label <= std::ranges::max(shorter) + 1; ++label) {
      all.emplace_back(shorter).push_back(label);
    }
  }
  return all;
}

}  // namespace checks
