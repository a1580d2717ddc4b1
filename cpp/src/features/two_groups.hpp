#pragma once

#include "dimmix/features/matrix.hpp"

namespace dimmix::features {

/// Centred points as a mixture of two normals with one covariance, fitted by EM.
struct TwoGroups {
  /// Each point's probability of being in the second group.
  std::vector<double> chances;
  double share = 0;
  /// The second group's mean less the first's.
  std::vector<double> gap = {};
  /// The log likelihood over that of one normal. Only in_whitened sets it.
  double gain = 0;

  /// Each group is spherical, and each entry of the gap has a prior of this variance.
  static TwoGroups in_noise(const Matrix& points, std::vector<double> start, double gap_variance,
                            double& work);
  /// The points have the identity for covariance, so the groups are thin along the gap.
  static TwoGroups in_whitened(const Matrix& points, std::vector<double> start, double& work);

  [[nodiscard]] double entropy() const;
};

/// Subtracts each column's mean.
void centre(Matrix& points);

}  // namespace dimmix::features
