#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace dimmix {

using Index = std::ptrdiff_t;
using Label = std::int32_t;
using Row = std::int32_t;

using Values = std::span<double>;
using ConstValues = std::span<const double>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The limit on a model's rows or tokens, each of which has a Row for its number.
inline constexpr Index kMostRows = 2'000'000'000;

/// With both its ends.
struct Interval {
  double lower;
  double upper;

  [[nodiscard]] bool holds(double value) const { return value >= lower && value <= upper; }
};

}  // namespace dimmix
