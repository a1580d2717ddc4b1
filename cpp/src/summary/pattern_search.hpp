#pragma once

#include <algorithm>
#include <cmath>

#include "features/row_fit.hpp"

namespace dimmix::features {

/// Lists the patterns z of features whose log weight, zᵀc - zᵀAAᵀz / 2, is not negligible.
///
/// That is a constant less half of |Lᵀz - y|², for a triangular L. So the features can be settled
/// one by one, and a branch left as soon as its part of the sum is too large (sphere decoding).
class PatternSearch {
 public:
  /// It visits no more nodes than a whole tree of so many features has.
  static constexpr Index kMostForCertain = 12;

  explicit PatternSearch(const Dictionary& dictionary)
      : t_(dictionary.width()),
        // Since z² = z, any diagonal can be added and taken back from c. This one keeps L regular.
        ridge_(1 + 1e-12 * (t_ > 0 ? std::ranges::max(dictionary.norms) : 0)),
        root_(with_ridge(dictionary.products)),
        residuals_(t_ + 1, t_),
        pattern_(t_) {}

  /// Returns false if it gave up.
  bool run(ConstValues pulls, ConstValues log_odds) {
    const Matrix& lower = root_.lower();
    const Values target = residuals_[t_];
    for (Index k = 0; k < t_; ++k) {
      const double known = dot(lower[k].first(k), target.first(k));
      target[k] = (pulls[k] + log_odds[k] + 0.5 * ridge_ - known) / lower(k, k);
    }
    top_ = 0.5 * dot(target, target);
    least_ = kInfinity;
    nodes_left_ = Index{2} << kMostForCertain;
    log_weights.clear();
    patterns_.clear();
    descend(t_, target, 0);
    return nodes_left_ >= 0;
  }

  std::vector<double> log_weights;
  [[nodiscard]] ConstValues pattern(Index at) const {
    return ConstValues(patterns_).subspan(at * t_, t_);
  }

 private:
  // Twice the log of the ratio below which a pattern's weight does not count.
  static constexpr double kReach = 2 * 36;

  [[nodiscard]] Matrix with_ridge(Matrix products) const {
    for (Index k = 0; k < t_; ++k) products(k, k) += ridge_;
    return products;
  }

  void descend(Index n_open, ConstValues residual, double sum) {
    if (sum > least_ + kReach || --nodes_left_ < 0) return;
    if (n_open == 0) {
      least_ = std::min(least_, sum);
      log_weights.push_back(top_ - 0.5 * sum);
      patterns_.insert(patterns_.end(), pattern_.begin(), pattern_.end());
      return;
    }
    const Index k = n_open - 1;
    const ConstValues effect = root_.lower()[k];
    const Values with = residuals_[k].first(n_open);
    for (Index j = 0; j < n_open; ++j) with[j] = residual[j] - effect[j];
    const bool is_likelier_on = std::abs(with[k]) < std::abs(residual[k]);
    for (const bool is_on : {is_likelier_on, !is_likelier_on}) {
      pattern_[k] = is_on;
      const ConstValues next = is_on ? with : residual;
      descend(k, next, sum + next[k] * next[k]);
    }
  }

  Index t_;
  double ridge_;
  Cholesky root_;
  /// Row k is the residual with feature k on, given the later ones. The last is y.
  Matrix residuals_;
  std::vector<double> pattern_;
  std::vector<double> patterns_;
  double top_ = 0;
  double least_ = kInfinity;
  Index nodes_left_ = 0;
};

}  // namespace dimmix::features
