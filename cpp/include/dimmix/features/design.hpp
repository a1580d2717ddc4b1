#pragma once

#include "dimmix/family/linear_gaussian.hpp"
#include "dimmix/features/column.hpp"
#include "dimmix/features/matrix.hpp"

namespace dimmix::features {

/// The matrix Z, and the statistics by which it meets the data X. Column 0 is the intercept's: all
/// ones or, if there is none, all zeros. The features are the columns from 1 on.
struct Design {
  std::vector<Column> columns;
  Matrix gram;  // ZᵀZ
  Matrix sums;  // ZᵀX

  [[nodiscard]] Index width() const { return std::ssize(columns); }
  [[nodiscard]] Index n_features() const { return width() - 1; }
  [[nodiscard]] Index size(Index k) const { return static_cast<Index>(gram(k, k)); }

  /// The features' columns, in random order. New ones are appended, so a fixed order would treat
  /// them differently.
  void shuffle_features(Generator& rng, std::vector<Index>& order) const;

  /// `sum` is that of the rows of X in `column`.
  void replace(Index k, Column column, ConstValues sum);
  void append(Column column, ConstValues sum);
  void erase(Index k);
  /// Sets `gram` from the columns.
  void count_overlaps();
  /// Some rows of Z.
  void unpack(Index first, Index count, Matrix& out) const;
};

/// The normal posterior of the loadings A, given a design and the variances. Row 0 of A is the
/// intercept.
class Regression {
 public:
  Regression(const Design& design, LinearGaussian::Variances variances);

  /// log p(X | Z), but for terms that are the same under every Z.
  [[nodiscard]] double log_evidence() const { return log_evidence_; }
  [[nodiscard]] Matrix mean() const;
  [[nodiscard]] Matrix draw(Generator& rng) const;
  /// The covariance of each column of A, over the noise's variance.
  [[nodiscard]] Matrix covariance() const { return precision_.inverse(); }

  /// The counted work of making one.
  static double work(double width, double n_columns) {
    return 500 + width * (100 + n_columns) + 0.1 * width * width * (width + 2 * n_columns);
  }

 private:
  Cholesky precision_;
  Matrix whitened_;
  double noise_;
  double log_evidence_;
};

}  // namespace dimmix::features
