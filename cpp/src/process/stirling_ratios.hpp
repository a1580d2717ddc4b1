#pragma once

#include <vector>

#include "dimmix/core/types.hpp"

namespace dimmix {

/// The generalised Stirling numbers B(n + 1, t) = (n + offset t) B(n, t) + B(n, t - 1), from
/// B(1, 1) = 1, sum the join weights over all partitions into t clusters.
/// This returns log(B(n, t - 1) / B(n, t)) at index t, for 2 ≤ t ≤ last ≤ n. Needs offset > -1.
std::vector<double> log_stirling_ratios(Index n, Index last, double offset);

/// About how many multiply-adds that takes.
double stirling_ratios_work(Index n, Index last, double offset);

}  // namespace dimmix
