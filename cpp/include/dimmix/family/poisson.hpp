#pragma once

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"

namespace dimmix {

/// Counts, or NaN where they are missing. In each column by itself, a cluster has a rate
/// λ ~ Gamma(shape, rate), and its counts are Poisson(λ). The stored form is the columns' λ.
///
/// Each field holds one number, one for each column, or none. What is left out gives λ the column's
/// mean, or 1% of its highest count if that is more. If both are, the rate is 1 / that count, so
/// that the prior reaches all the data.
struct PoissonPrior {
  std::vector<double> shape = {};
  std::vector<double> rate = {};
};

std::unique_ptr<Family> make_family(DataView counts, std::span<const ColumnScale> scales,
                                    const PoissonPrior& prior);

}  // namespace dimmix
