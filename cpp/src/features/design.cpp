#include "dimmix/features/design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dimmix/random/variates.hpp"

namespace dimmix::features {
namespace {

Matrix precision_of(const Design& design, double ridge) {
  Matrix precision = design.gram;
  // A column of zeros stands in for an absent intercept, and any prior serves it.
  if (design.size(0) == 0) precision(0, 0) = 1;
  for (Index k = 1; k < design.width(); ++k) precision(k, k) += ridge;
  return precision;
}

}  // namespace

void Design::shuffle_features(Generator& rng, std::vector<Index>& order) const {
  order.resize(n_features());
  std::iota(order.begin(), order.end(), 1);
  shuffle(rng, std::span(order));
}

void Design::replace(Index k, Column column, ConstValues sum) {
  columns[k] = std::move(column);
  std::ranges::copy(sum, sums[k].begin());
  for (Index j = 0; j < width(); ++j) gram(j, k) = gram(k, j) = columns[k].overlap(columns[j]);
}

void Design::append(Column column, ConstValues sum) {
  columns.emplace_back();
  gram.append_row_and_column();
  sums.append_row();
  replace(width() - 1, std::move(column), sum);
}

void Design::erase(Index k) {
  columns.erase(columns.begin() + k);
  gram.erase_row_and_column(k);
  sums.erase_row(k);
}

void Design::count_overlaps() {
  gram.reset(width(), width());
  for (Index k = 0; k < width(); ++k) {
    for (Index j = 0; j <= k; ++j) gram(j, k) = gram(k, j) = columns[k].overlap(columns[j]);
  }
}

void Design::unpack(Index first, Index count, Matrix& out) const {
  out.reset(count, width());
  for (Index k = 0; k < width(); ++k) {
    for (Index row = 0; row < count; ++row) {
      out(row, k) = static_cast<int>(columns[k].has(first + row));
    }
  }
}

Regression::Regression(const Design& design, LinearGaussian::Variances variances)
    : precision_(precision_of(design, variances.noise / variances.feature)),
      whitened_(design.sums),
      noise_(variances.noise) {
  precision_.solve_lower(whitened_);
  const double log_shrinkage =
      design.n_features() * std::log(noise_ / variances.feature) - precision_.log_determinant();
  log_evidence_ = 0.5 * (whitened_.n_columns() * log_shrinkage +
                         dot(whitened_.cells(), whitened_.cells()) / noise_);
}

Matrix Regression::mean() const {
  Matrix loadings = whitened_;
  precision_.solve_upper(loadings);
  return loadings;
}

Matrix Regression::draw(Generator& rng) const {
  Matrix loadings = whitened_;
  const double deviation = std::sqrt(noise_);
  for (double& cell : loadings.cells()) cell += deviation * normal(rng);
  precision_.solve_upper(loadings);
  return loadings;
}

}  // namespace dimmix::features
