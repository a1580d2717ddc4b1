#include "family/normal/observed_part.hpp"

#include <Eigen/Cholesky>
#include <numeric>

#include "dimmix/core/special.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix::normal_family {

using Vector = Eigen::Map<Eigen::VectorXd>;
using Matrix = Eigen::Map<Eigen::MatrixXd>;

ObservedPart::ObservedPart(const double* values, const double* written, const double* mean,
                           const double* precision, Index n_columns, bool diagonal,
                           Scratch& scratch)
    : diagonal_(diagonal), n_cells_(n_columns) {
  const Index d = n_columns;
  Vector gap(scratch.get<double, 0>(d), d);
  auto* columns = scratch.get<std::int32_t>(d);
  for (Index column = 0; column < d; ++column) gap[column] = values[column] - mean[column];
  for (Index column = 0; written != nullptr && column < d; ++column) {
    if (!std::isnan(written[column])) continue;
    gap[column] = 0;
    columns[d - n_cells_--] = static_cast<std::int32_t>(column);
  }
  const Index m = d - n_cells_;
  missing_ = {columns, columns + m};
  pull_ = scratch.get<double, 1>(m + (diagonal ? m : m * m));
  root_ = pull_ + m;
  if (diagonal) {
    distance_ = (Eigen::Map<const Eigen::ArrayXd>(precision, d) * gap.array().square()).sum();
    for (Index at = 0; at < m; ++at) root_[at] = std::sqrt(precision[columns[at]]);
    return;
  }
  const Eigen::Map<const Eigen::MatrixXd> full(precision, d, d);
  // Plain loops, and one missing cell by itself: Eigen is slow to start on so few numbers.
  double sum = 0;
  for (Index column = 0; column < d; ++column) {
    const double* entries = precision + column * d;
    double below = 0;
    for (Index other = 0; other < column; ++other) below += entries[other] * gap[other];
    sum += gap[column] * (2 * below + entries[column] * gap[column]);
  }
  distance_ = sum;
  if (m == 1) {
    root_[0] = std::sqrt(full(columns[0], columns[0]));
    pull_[0] =
        std::inner_product(gap.begin(), gap.end(), precision + columns[0] * d, 0.0) / root_[0];
    distance_ -= pull_[0] * pull_[0];
  } else if (m > 1) {
    Matrix root(root_, m, m);
    Vector pull(pull_, m);
    for (Index at = 0; at < m; ++at) {
      pull[at] = full.col(columns[at]).dot(gap);
      for (Index other = at; other < m; ++other)
        root(other, at) = full(columns[other], columns[at]);
    }
    root.diagonal() *= 1 + 1e-14;  // Rounding must not cost the block its positive definiteness.
    Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(root).matrixL().solveInPlace(pull);
    distance_ -= pull.squaredNorm();
  }
  distance_ = std::max(distance_, 0.0);
}

double ObservedPart::log_missing_whitening() const {
  const Index m = std::ssize(missing_);
  LogProduct product;
  for (Index at = 0; at < m; ++at) product.multiply(root_[diagonal_ ? at : at * (m + 1)]);
  return m > 0 ? product.log() : 0;
}

ConstValues ObservedPart::draw_missing(double weight, Generator& rng) {
  const Index m = std::ssize(missing_);
  const double stretch = 1 / std::sqrt(weight);
  for (Index at = 0; at < m; ++at) {
    const double noise = stretch * normal(rng);
    pull_[at] = diagonal_ ? noise / root_[at] : noise - pull_[at];
  }
  if (!diagonal_) {
    Matrix(root_, m, m).transpose().triangularView<Eigen::Upper>().solveInPlace(Vector(pull_, m));
  }
  return {pull_, pull_ + m};
}

}  // namespace dimmix::normal_family
