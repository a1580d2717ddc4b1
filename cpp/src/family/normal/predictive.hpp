#pragma once

#include "dimmix/family/real_columns.hpp"
#include "family/normal/coefficients.hpp"

namespace dimmix::normal_family {

/// A predictive density that depends on a row through a whitened distance.
struct PredictiveShape {
  std::vector<double> mean;
  std::vector<double> whitening;
  kernels::Profile stranger{};
  kernels::Profile member{};
};

/// The predictive of a conjugate normal family, which provides `describe_predictive`.
template <class Owner>
class ShapedPredictive final : public Predictive {
 public:
  explicit ShapedPredictive(const Owner& family) : family_(family) {
    shape_.mean.resize(family.layout().n_columns);
    shape_.whitening.resize(family.layout().area());
  }

  void set_cluster(Label cluster, ConstValues statistics) override {
    family_.describe_predictive(statistics, shape_);
    Cached& cached = room(clusters_, cluster + 1)[cluster];
    cached.coefficients.resize(coefficients_size(std::ssize(shape_.mean), Owner::kDiagonal));
    write_coefficients(family_.data().scales(), Owner::kDiagonal, shape_.mean.data(),
                       shape_.whitening.data(), 0, cached.coefficients.data());
    cached.stranger = shape_.stranger;
    cached.member = shape_.member;
  }

  void set_window(Rows rows) override {
    tile_ = family_.data().template tile<double>(rows, scratch_);
  }

  void score(Label cluster, const Label* labels, double offset, double member_offset,
             float* out) override {
    const Cached& cached = clusters_[cluster];
    kernels::Profile stranger = cached.stranger;
    kernels::Profile member = cached.member;
    stranger.constant += offset;
    member.constant += member_offset;
    kernels_->predictive(
        {tile_, kWindow, std::ssize(shape_.mean), Owner::kDiagonal, cached.coefficients.data()},
        labels, cluster, stranger, member, out);
  }

 private:
  struct Cached {
    std::vector<double> coefficients;
    kernels::Profile stranger{};
    kernels::Profile member{};
  };

  const Owner& family_;
  const kernels::Table* kernels_ = &kernels::active();
  PredictiveShape shape_;
  std::vector<Cached> clusters_;
  Scratch scratch_;
  const double* tile_ = nullptr;
};

}  // namespace dimmix::normal_family
