#pragma once

#include <bit>

#include "dimmix/features/matrix.hpp"

namespace dimmix::features {

/// Loadings A, in the forms that rows need.
struct Dictionary {
  explicit Dictionary(const Matrix& loadings)
      : by_column(loadings.transposed()), products(loadings.n_rows(), loadings.n_rows()) {
    add_product(products, 1, loadings, by_column);
    for (Index k = 0; k < width(); ++k) norms.push_back(products(k, k));
  }

  [[nodiscard]] Index width() const { return products.n_rows(); }

  Matrix by_column;           // Aᵀ
  Matrix products;            // AAᵀ
  std::vector<double> norms;  // its diagonal
};

/// How well one row fits as its features change, with its missing cells summed out. Weighing a flip
/// takes constant time.
class RowFit {
 public:
  explicit RowFit(const Dictionary& dictionary) : dictionary_(dictionary) {}

  /// `has` is the row of Z, and `pulls` the products of its observed residual with the loadings.
  /// Flips change both in place.
  void take(Values has, Values pulls, std::span<const Label> gaps) {
    has_ = has;
    pulls_ = pulls;
    gaps_ = gaps;
    norms_ = dictionary_.norms;
    if (gaps.empty()) return;
    observed_norms_ = dictionary_.norms;
    for (const Label gap : gaps) {
      const ConstValues loadings = dictionary_.by_column[gap];
      for (std::size_t k = 0; k < has.size(); ++k) observed_norms_[k] -= loadings[k] * loadings[k];
    }
    norms_ = observed_norms_;
  }

  /// 1 if a flip would switch the feature on, and -1 if off.
  [[nodiscard]] double direction(Index k) const { return 1 - 2 * has_[k]; }

  /// Half the fall in the residual's sum of squares, were this feature to flip.
  [[nodiscard]] double gain(Index k) const { return direction(k) * pulls_[k] - 0.5 * norms_[k]; }

  /// The same for two at once.
  [[nodiscard]] double gain(Index j, Index k) const {
    double product = dictionary_.products(j, k);
    for (const Label gap : gaps_) {
      product -= dictionary_.by_column(gap, j) * dictionary_.by_column(gap, k);
    }
    return gain(j) + gain(k) - direction(j) * direction(k) * product;
  }

  void flip(Index k) {
    const double step = direction(k);
    has_[k] += step;
    add_scaled(pulls_, -step, dictionary_.products[k]);
    for (const Label gap : gaps_) {
      add_scaled(pulls_, step * dictionary_.by_column(gap, k), dictionary_.by_column[gap]);
    }
  }

  /// Flips through every pattern of these features, one flip at a time in Gray's order, and gives
  /// each one's log weight over the first's. Pattern i differs from the first by the bits of
  /// gray(i).
  void walk(std::span<const Index> features, double precision, ConstValues log_odds,
            std::vector<double>& log_weights) {
    log_weights.assign(std::size_t{1} << features.size(), 0);
    for (std::size_t at = 1; at < log_weights.size(); ++at) {
      const Index k = features[std::countr_zero(at)];
      log_weights[at] = log_weights[at - 1] + precision * gain(k) + direction(k) * log_odds[k];
      flip(k);
    }
    if (!features.empty()) flip(features.back());  // back to the first
  }

  static std::size_t gray(std::size_t at) { return at ^ (at >> 1U); }

 private:
  const Dictionary& dictionary_;
  Values has_;
  Values pulls_;
  ConstValues norms_;
  std::span<const Label> gaps_;
  std::vector<double> observed_norms_;
};

}  // namespace dimmix::features
