#pragma once

#include "dimmix/process/count_series.hpp"

namespace dimmix {

/// g(s) = s_(t) / (γs)^(n): how a partition of n points into t ≤ n clusters depends on the number
/// of components s. Its log is concave in log s, so it is unimodal.
class PartitionKernel final : public CountKernel {
 public:
  PartitionKernel(Index n, Index t, double gamma) : n_(n), t_(t), gamma_(gamma) {}

  [[nodiscard]] double first() const override { return t_; }
  [[nodiscard]] double log_at(double count) const override;
  [[nodiscard]] double log_ratio(double count, double step) const override;
  [[nodiscard]] double power() const override { return n_ - t_; }
  [[nodiscard]] double power_law_from() const override { return 1e17 * n_ * n_ * (1 + 1 / gamma_); }

 private:
  double n_;
  double t_;
  double gamma_;
};

}  // namespace dimmix
