// The little dense algebra that feature models need, with no Eigen in sight.
#pragma once

#include <array>

#include "dimmix/core/buffer.hpp"

namespace dimmix::features {

/// Row by row.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index n_rows, Index n_columns) { reset(n_rows, n_columns); }

  [[nodiscard]] Index n_rows() const { return n_rows_; }
  [[nodiscard]] Index n_columns() const { return n_columns_; }
  double& operator()(Index row, Index column) { return cells_[row * n_columns_ + column]; }
  double operator()(Index row, Index column) const { return cells_[row * n_columns_ + column]; }
  Values operator[](Index row) { return cells().subspan(row * n_columns_, n_columns_); }
  ConstValues operator[](Index row) const { return cells().subspan(row * n_columns_, n_columns_); }
  Values cells() { return cells_; }
  [[nodiscard]] ConstValues cells() const { return cells_; }

  /// Takes this shape, filled with zeros.
  void reset(Index n_rows, Index n_columns);
  void assign(ConstValues cells, Index n_rows, Index n_columns);
  [[nodiscard]] Matrix transposed() const;

  // New rows and columns hold zeros.
  void append_row();
  void append_row_and_column();
  void erase_row(Index row);
  void erase_row_and_column(Index index);

 private:
  Index n_rows_ = 0;
  Index n_columns_ = 0;
  Buffer<double> cells_;
};

inline double dot(ConstValues a, ConstValues b) {
  std::array<double, 4> sums{};
  std::size_t at = 0;
  for (; at + 4 <= a.size(); at += 4) {
    for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += a[at + lane] * b[at + lane];
  }
  for (; at < a.size(); ++at) sums[0] += a[at] * b[at];
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

inline void add_scaled(Values target, double scale, ConstValues source) {
  for (std::size_t at = 0; at < target.size(); ++at) target[at] += scale * source[at];
}

/// target += scale A B.
void add_product(Matrix& target, double scale, const Matrix& a, const Matrix& b);
/// target += scale Aᵀ B.
void add_cross_product(Matrix& target, double scale, const Matrix& a, const Matrix& b);

/// L Lᵀ, for a symmetric matrix that is positive definite but for rounding.
class Cholesky {
 public:
  explicit Cholesky(const Matrix& matrix);

  /// Its entries above the diagonal mean nothing.
  [[nodiscard]] const Matrix& lower() const { return lower_; }
  [[nodiscard]] double log_determinant() const;
  /// Multiplies by L⁻¹ from the left.
  void solve_lower(Matrix& values) const;
  /// Multiplies by L⁻ᵀ from the left.
  void solve_upper(Matrix& values) const;
  [[nodiscard]] Matrix inverse() const;

 private:
  Matrix lower_;
};

}  // namespace dimmix::features
