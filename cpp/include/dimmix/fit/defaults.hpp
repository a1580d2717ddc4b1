// The parts of a model, with the defaults of the Python estimators.
#pragma once

#include <variant>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"
#include "dimmix/mixture/partition_prior.hpp"

namespace dimmix {

/// Views `values` as rows of `n_columns`. Families copy what they need of it.
DataView table(ConstValues values, Index n_columns = 1);

/// A fixed number, or a prior by which to learn it.
using Concentration = std::variant<double, GammaPrior>;

struct MfmOptions {
  CountPrior prior = CountPrior::geometric(0.1);
  Concentration gamma = 1.0;
  /// Gives each of S components the parameter gamma / S.
  bool dynamic = false;
};
PartitionPrior mfm(const MfmOptions& options = {});

struct DpmOptions {
  Concentration alpha = 1.0;
  double discount = 0;
};
PartitionPrior dpm(const DpmOptions& options = {});

/// Normal clusters under GaussianPrior's defaults, with rounding detected. Their covariances are
/// full, unless there are too few rows to estimate those.
std::unique_ptr<Family> gaussian(DataView data);

}  // namespace dimmix
