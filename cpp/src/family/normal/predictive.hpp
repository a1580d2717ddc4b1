#pragma once

#include <array>
#include <functional>

#include "family/normal/rows.hpp"

namespace dimmix::normal_family {

/// A predictive density that depends on a row through a whitened distance.
struct PredictiveShape {
  std::vector<double> mean;
  std::vector<double> whitening;
  double log_whitening = 0;
  /// Of the cluster's mean, in units of Σ⁻¹; and the same without one row.
  double precision = 0;
  double precision_without = 0;
  /// The profiles that would hold if that precision were infinite.
  kernels::Profile stranger{};
  kernels::Profile member{};
};

/// The predictive of a conjugate normal family, which describes it for each cluster.
class ShapedPredictive final : public Predictive {
 public:
  using Describe = std::function<void(ConstValues statistics, PredictiveShape&)>;

  ShapedPredictive(const NormalRows& family, Describe describe);

  void set_cluster(Label cluster, ConstValues statistics) override;
  void set_window(Rows rows) override;
  void score(Label cluster, const Label* labels, double offset, double member_offset,
             float* out) override;

 private:
  struct Cached {
    PredictiveShape shape;
    std::vector<double> coefficients;
    kernels::Profile stranger{};
    kernels::Profile member{};
    /// WᵀW, only for rows whose missing cells are summed out.
    std::vector<double> inverse_scale;
  };

  [[nodiscard]] bool sums_out_missing() const {
    return family_.sums_out_latents() && family_.data().has_missing();
  }
  double log_observed_density(const Cached& cached, Index row);

  const NormalRows& family_;
  Describe describe_;
  const kernels::Table* kernels_ = &kernels::active();
  Index d_;
  std::vector<Cached> clusters_;
  Scratch scratch_;
  Rows rows_{0, 0};
  const double* tile_ = nullptr;
  std::array<double, kWindow> weights_{};
};

}  // namespace dimmix::normal_family
