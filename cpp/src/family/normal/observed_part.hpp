#pragma once

#include "dimmix/core/buffer.hpp"
#include "dimmix/random/generator.hpp"

namespace dimmix::normal_family {

/// One row under one normal, with the row's missing cells summed out. It works from the precision,
/// so it factorises only the block of the missing cells.
class ObservedPart {
 public:
  /// `written` has NaN for the missing cells, or is null if none is. `precision` is a diagonal, or
  /// a full matrix. The object uses `scratch` for as long as it lives.
  ObservedPart(const double* values, const double* written, const double* mean,
               const double* precision, Index n_columns, bool diagonal, Scratch& scratch);

  [[nodiscard]] Index n_cells() const { return n_cells_; }
  /// The squared Mahalanobis distance of the observed cells.
  [[nodiscard]] double distance() const { return distance_; }
  /// What to take from log |W| for their marginal distribution.
  [[nodiscard]] double log_missing_whitening() const;

  [[nodiscard]] std::span<const std::int32_t> missing() const { return missing_; }
  /// Those cells' gaps from the mean, drawn given the others for a row of this weight.
  ConstValues draw_missing(double weight, Generator& rng);

 private:
  bool diagonal_;
  Index n_cells_;
  double distance_ = 0;
  std::span<std::int32_t> missing_;
  /// The missing block's Cholesky factor R, and R⁻¹ times the observed cells' pull on that block.
  double* root_ = nullptr;
  double* pull_ = nullptr;
};

}  // namespace dimmix::normal_family
