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

}  // namespace dimmix
