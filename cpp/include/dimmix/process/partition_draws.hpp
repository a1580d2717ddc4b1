// Draws from the prior.
#pragma once

#include <vector>

#include "dimmix/process/partition_law.hpp"

namespace dimmix {

/// Seats n points by the restaurant process. Clusters are numbered in order of appearance.
std::vector<Label> draw_labels(PartitionLaw& law, Index n, Generator& rng);

/// Mixture weights by stick-breaking: all S of them under MF, and otherwise until less than
/// `tolerance` of the stick is left. Either way it stops after `most` weights.
std::vector<double> draw_weights(PartitionLaw& law, double tolerance, Index most, Generator& rng);

}  // namespace dimmix
