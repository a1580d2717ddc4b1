// The distributions of counts that a partition law implies. Each is indexed by the count, up to
// `last`. No entry depends on where the array ends.
#pragma once

#include <optional>
#include <vector>

#include "dimmix/process/partition_law.hpp"
#include "dimmix/process/pmf.hpp"

namespace dimmix {

/// The prior on the number of clusters among n points. By default it runs to n if n ≤ 10,000.
/// The work grows as last² log n, and is refused beyond several seconds' worth.
std::vector<double> n_clusters_pmf(const PartitionLaw& law, Index n,
                                   std::optional<Index> last = std::nullopt);

/// MF only: p(S = s | t clusters among n points). Under a power-law prior, the default array ends
/// at t + 1,000,000 at the latest.
std::vector<double> n_components_pmf(const PartitionLaw& law, Index n, Index t,
                                     std::optional<Index> last = std::nullopt);

}  // namespace dimmix
