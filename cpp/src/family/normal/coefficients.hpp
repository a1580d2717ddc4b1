#pragma once

#include <algorithm>
#include <cmath>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/kernels/kernels.hpp"

namespace dimmix::normal_family {

inline Index coefficients_size(Index d, bool diagonal) {
  return kernels::Whitening<float>::kHeader + d + (diagonal ? d : d * (d + 1) / 2);
}

/// Writes z = W(x - μ) as a map over a tile of RealColumns, headed for the Gaussian kernel by the
/// log density at μ. W is a diagonal, or column-major and lower triangular.
///
/// Returns the factor by which the map magnifies the tile's rounding errors near μ.
template <class Real>
double write_coefficients(std::span<const ColumnScale> scales, bool diagonal, const double* mean,
                          const double* whitening, double log_peak, Real* out) {
  const Index d = std::ssize(scales);
  Real* shifts = out + kernels::Whitening<Real>::kHeader;
  Real* next = shifts + d;
  double magnification = 0;
  for (Index row = 0; row < d; ++row) {
    double shift = 0;
    double reach = 0;
    double entry = 0;
    for (Index column = diagonal ? row : 0; column <= row; ++column) {
      const double weight = whitening[diagonal ? row : column * d + row];
      const double term = weight * (mean[column] - scales[column].median);
      entry = weight * scales[column].spread;
      *next++ = static_cast<Real>(entry);
      shift += term;
      reach += std::abs(term) + std::abs(entry);
    }
    shifts[row] = static_cast<Real>(shift);
    magnification = std::max(magnification, reach);
    // Rounding must leave a density that sums to 1, or a million rows would add up the difference.
    log_peak += (next[-1] - entry) / entry;
  }
  out[0] = static_cast<Real>(std::max(log_peak, -1e30));
  out[1] = log_peak > -1e30 ? static_cast<Real>(2 * (out[0] - log_peak)) : 0;
  return magnification;
}

}  // namespace dimmix::normal_family
