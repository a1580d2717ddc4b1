// The parts of a model, with the defaults of the Python estimators.
#pragma once

#include <variant>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"
#include "dimmix/franchise/group_law.hpp"
#include "dimmix/franchise/words.hpp"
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

/// The two levels of a hierarchical model.
struct Levels {
  PartitionPrior top;
  GroupLaw group;
};

struct HmfmOptions {
  CountPrior prior = CountPrior::geometric(0.1);
  Concentration gamma = 1.0;
  CountPrior group_prior = CountPrior::poisson(50, 1);
  Concentration group_gamma = GammaPrior{1, 1};
};
Levels hmfm(const HmfmOptions& options = {});

struct HdpOptions {
  Concentration alpha = GammaPrior{1, 0.2};
  Concentration group_alpha = GammaPrior{1, 0.2};
};
Levels hdp(const HdpOptions& options = {});

inline constexpr GammaPrior kLearnedSmoothing{1, 10};

/// Topics over these documents' words. The smoothing is each word's Dirichlet parameter.
WordEmissions topics(const WordCounts& counts, const Concentration& smoothing = kLearnedSmoothing);
/// The same from a dense table, of documents by words.
WordEmissions topics(DataView counts, const Concentration& smoothing = kLearnedSmoothing);

/// Clusters under StudentPrior's defaults, with rounding detected. Their covariances are
/// full, unless there are too few rows to estimate those.
std::unique_ptr<Family> student_t(DataView data);

}  // namespace dimmix
