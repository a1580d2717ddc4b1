#pragma once

#include <optional>

#include "dimmix/process/feature_law.hpp"
#include "dimmix/process/gamma_prior.hpp"

namespace dimmix {

/// The prior on feature matrices, with the prior on α if the IBP learns it.
struct FeaturePrior {
  FeatureLaw law;
  std::optional<GammaPrior> alpha = {};

  /// S is geometric on 0, 1, 2, ... with mean 9, and each feature's probability ~ Beta(a, b).
  /// Under a = b = 1, chance alone would often lend a handful of rows a feature.
  static FeaturePrior default_mffm(double a = 3, double b = 3) {
    return {FeatureLaw::finite(CountPrior::geometric(0.1, -1), a, b)};
  }
  /// α ~ Gamma(1, 1).
  static FeaturePrior default_ibp() { return {FeatureLaw::buffet(1), GammaPrior{1, 1}}; }
};

}  // namespace dimmix
