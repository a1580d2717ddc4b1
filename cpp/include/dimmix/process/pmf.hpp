// Arrays of probabilities, indexed by a count.
#pragma once

#include <optional>
#include <vector>

#include "dimmix/process/count_series.hpp"

namespace dimmix {

/// The limit on the length of an array of labels, weights or probabilities made from a law.
inline constexpr Index kMostEntries = 100'000'000;

/// By default an array ends where at most this much probability lies beyond.
inline constexpr double kDroppedMass = 1e-12;

/// Refuses a `last` that is negative or past the limit.
std::vector<double> zeros_up_to(double last, double limit = kMostEntries);

/// The shares of the terms of a series that this prior and kernel made. Under a power-law prior,
/// the default array ends 1,000,000 past the kernel's first count at the latest.
std::vector<double> terms_pmf(const CountSeries& series, const CountPrior& prior,
                              const CountKernel& kernel, std::optional<Index> last);

}  // namespace dimmix
