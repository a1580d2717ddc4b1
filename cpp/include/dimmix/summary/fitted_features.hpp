#pragma once

#include <vector>

#include "dimmix/family/column_scale.hpp"

namespace dimmix {

/// A feature model at fixed parameters, for new rows.
///
/// Results are exact with up to 12 features, and with more wherever few patterns of them suit a
/// row. Otherwise they are estimated by annealed importance sampling, with the same random numbers
/// for every row.
struct FittedFeatures {
  struct Inference {
    std::vector<double> probabilities;  // row by feature
    std::vector<double> log_densities;  // of each row's observed cells
  };

  std::vector<double> intercept;
  std::vector<double> loadings;  // feature by column
  std::vector<double> shares;    // each feature's prior probability
  double noise_scale;

  /// NaN marks a missing cell. A row's result does not depend on the other rows.
  [[nodiscard]] Inference infer(DataView rows, Index n_threads = 1) const;
};

}  // namespace dimmix
