#include "family/normal/predictive.hpp"

#include <numeric>

#include "family/normal/coefficients.hpp"

namespace dimmix::normal_family {

ShapedPredictive::ShapedPredictive(const NormalRows& family, Describe describe)
    : family_(family), describe_(std::move(describe)), d_(family.data().n_columns()) {}

void ShapedPredictive::set_cluster(Label cluster, ConstValues statistics) {
  const bool diagonal = family_.is_diagonal();
  Cached& cached = room(clusters_, cluster + 1)[cluster];
  PredictiveShape& shape = cached.shape;
  shape.mean.resize(d_);
  shape.whitening.resize(diagonal ? d_ : d_ * d_);
  describe_(statistics, shape);
  write_coefficients(family_.data().scales(), diagonal, shape.mean.data(), shape.whitening.data(),
                     0, room(cached.coefficients, coefficients_size(d_, diagonal)));
  if (family_.weights() != nullptr) return;

  // Doubt about the mean widens the density. A member's distance is from a mean that it has pulled
  // towards itself, so that distance is stretched.
  const double half = 0.5 * static_cast<double>(d_);
  const double widening = shape.precision / (shape.precision + 1);
  cached.stranger = {shape.stranger.constant + half * std::log(widening),
                     shape.stranger.slope * widening, shape.stranger.power};
  cached.member = cached.stranger;
  if (statistics[0] > 0) {
    const double shrinkage = shape.precision_without / shape.precision;
    cached.member = {shape.member.constant + half * std::log(shrinkage),
                     shape.member.slope / shrinkage, shape.member.power};
  }
  if (!sums_out_missing()) return;
  cached.inverse_scale.assign(shape.whitening.size(), 0);
  const double* whitening = shape.whitening.data();
  for (Index i = 0; i < d_; ++i) {
    if (diagonal) cached.inverse_scale[i] = whitening[i] * whitening[i];
    for (Index j = 0; !diagonal && j < d_; ++j) {
      const double* column = whitening + i * d_;
      cached.inverse_scale[i * d_ + j] =
          std::inner_product(column, column + d_, whitening + j * d_, 0.0);
    }
  }
}

void ShapedPredictive::set_window(Rows rows) {
  rows_ = rows;
  tile_ = family_.data().tile<double>(rows, scratch_);
  const double* weights = family_.weights();
  for (Index lane = 0; weights != nullptr && lane < kWindow; ++lane) {
    weights_[lane] = weights[rows[std::min(lane, rows.size() - 1)]];
  }
}

void ShapedPredictive::score(Label cluster, const Label* labels, double offset,
                             double member_offset, float* out) {
  const Cached& cached = clusters_[cluster];
  const bool is_weighted = family_.weights() != nullptr;
  kernels::Profile stranger = is_weighted ? cached.shape.stranger : cached.stranger;
  kernels::Profile member = is_weighted ? cached.shape.member : cached.member;
  stranger.constant += offset;
  member.constant += member_offset;
  const kernels::Whitening<double> map{tile_, kWindow, d_, family_.is_diagonal(),
                                       cached.coefficients.data()};
  if (is_weighted) {
    return kernels_->weighted_predictive(map, weights_.data(), cached.shape.precision, labels,
                                         cluster, stranger, member, out);
  }
  kernels_->predictive(map, labels, cluster, stranger, member, out);
  for (Index lane = 0; sums_out_missing() && lane < rows_.size(); ++lane) {
    if (!family_.is_incomplete(rows_[lane])) continue;
    out[lane] =
        static_cast<float>(std::max(offset + log_observed_density(cached, rows_[lane]), -1e30));
  }
}

// The marginals of a normal are normal, and those of Student's t have its degrees of freedom.
double ShapedPredictive::log_observed_density(const Cached& cached, Index row) {
  const double* written = family_.data().written(row);
  const double slope = cached.stranger.slope;
  const double power = cached.stranger.power;
  const Index side = family_.is_diagonal() && power != 0 ? 1 : d_;
  const double heaviness = power == 0 ? 0 : 1 / (-2 * power - static_cast<double>(side));
  const double sharpness = power == 0 ? -2 * slope : slope / heaviness;
  double sum = cached.shape.log_whitening;
  for (Index first = 0; first < d_; first += side) {
    const ObservedPart part(written + first, written + first, &cached.shape.mean[first],
                            &cached.inverse_scale[first], side, family_.is_diagonal(),
                            scratch_.inner());
    const auto cells = static_cast<double>(part.n_cells());
    sum += 0.5 * cells * (std::log(sharpness) - kLogTwoPi) - part.log_missing_whitening() +
           Tails::log_shape(heaviness, sharpness * part.distance(), cells);
  }
  return sum;
}

}  // namespace dimmix::normal_family
