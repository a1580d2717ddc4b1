#pragma once

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"

namespace dimmix {

/// Counts, or NaN where they are missing. In each column by itself, a cluster has a rate
/// λ ~ Gamma(shape, rate), and its counts are Poisson(λ). The stored form is the columns' λ.
///
/// Each field holds one number, one for each column, or none. What is left out makes the mean of λ
/// half the column's highest count. If both are, the shape is 1/2.
struct PoissonPrior {
  std::vector<double> shape = {};
  std::vector<double> rate = {};
};

std::unique_ptr<Family> make_family(DataView counts, std::span<const ColumnScale> scales,
                                    const PoissonPrior& prior);

}  // namespace dimmix
