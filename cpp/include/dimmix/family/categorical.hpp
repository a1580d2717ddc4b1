#pragma once

#include <optional>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"

namespace dimmix {

/// Latent classes. A column holds codes 0, ..., L - 1, or NaN where it is missing. In each column
/// by itself, a cluster has probabilities p ~ Dirichlet(concentration, ..., concentration).
/// The stored form is the columns' probabilities, end to end.
struct CategoricalPrior {
  /// The default is 1 on average, and tilted so that the prior's mean is not the column's own.
  std::optional<double> concentration = {};
};

/// A column's L is 1 more than its scale's `highest`.
std::unique_ptr<Family> make_family(DataView codes, std::span<const ColumnScale> scales,
                                    const CategoricalPrior& prior);

}  // namespace dimmix
