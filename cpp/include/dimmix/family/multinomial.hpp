#pragma once

#include <optional>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"

namespace dimmix {

/// A row counts V words. A cluster has p ~ Dirichlet(concentration, ..., concentration), and its
/// rows are Multinomial(p) given their totals. The stored form is p.
///
/// NaN marks a missing count. Such a row is multinomial over its other words, given their total.
struct MultinomialPrior {
  /// For each word. The default is 1 / √V.
  std::optional<double> concentration = {};
  /// The total of a simulated row, which is no part of the model. The default is the rows' mean.
  std::optional<double> row_total = {};
};

std::unique_ptr<Family> make_family(DataView counts, const MultinomialPrior& prior);

}  // namespace dimmix
