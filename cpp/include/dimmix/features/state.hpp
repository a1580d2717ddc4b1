#pragma once

#include <memory>

#include "dimmix/chain/archive.hpp"
#include "dimmix/core/workers.hpp"
#include "dimmix/features/design.hpp"
#include "dimmix/features/feature_prior.hpp"

namespace dimmix::features {

/// Where one chain stands. No feature is empty, and their order means nothing.
struct State {
  /// Starts with no features, on the first `n_active` rows.
  State(FeaturePrior feature_prior, std::shared_ptr<const LinearGaussian> data, Index n_active,
        Generator generator);

  FeaturePrior prior;
  std::shared_ptr<const LinearGaussian> family;
  Generator rng;
  /// Fewer than the family's only during the search.
  Index n_rows = 0;
  Design design;
  /// The missing cells' present values, in the order of the family's gaps.
  std::vector<double> filled;
  /// The sum of squares of the observed cells.
  double observed_squares = 0;
  LinearGaussian::Variances variances;
  /// Stale after a move that sums them out, until draw_loadings.
  Matrix loadings;
  double work = 0;

  [[nodiscard]] Index n_columns() const { return family->n_columns(); }
  [[nodiscard]] Index n_features() const { return design.n_features(); }
  /// Whether the prior allows one more.
  [[nodiscard]] bool has_room() { return prior.law.log_v(n_rows, design.width()) > -kInfinity; }

  /// Some rows of X, with their gaps filled.
  void read(Index first, Index count, Matrix& out) const;
  /// The sum of the rows of X in a column.
  std::vector<double> sum_of(const Column& column, Workers& workers);
  void append(Column column, Workers& workers);
  /// Takes in more rows, which have no features yet.
  void extend(Index n_active, Workers& workers);

  Regression regress(const Design& of);
  /// log p(Z).
  double log_prior(const Design& of);
  /// log p(X, Z, the learned scalars), with the loadings summed out, up to a constant.
  double log_joint();

  void draw_loadings() { loadings = regress(design).draw(rng); }
  /// The variances given the loadings, and α.
  void draw_scalars();

  void archive(Archive& archive);

 private:
  [[nodiscard]] double squares() const { return observed_squares + dot(filled, filled); }
};

}  // namespace dimmix::features
