#include "dimmix/features/matrix.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"

namespace dimmix::features {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<Dense> view(Matrix& matrix) {
  return {matrix.cells().data(), matrix.n_rows(), matrix.n_columns()};
}

Eigen::Map<const Dense> view(const Matrix& matrix) {
  return {matrix.cells().data(), matrix.n_rows(), matrix.n_columns()};
}

}  // namespace

void Matrix::reset(Index n_rows, Index n_columns) {
  n_rows_ = n_rows;
  n_columns_ = n_columns;
  cells_.assign(n_rows * n_columns, 0);
}

void Matrix::assign(ConstValues cells, Index n_rows, Index n_columns) {
  n_rows_ = n_rows;
  n_columns_ = n_columns;
  cells_.resize(cells.size());
  std::ranges::copy(cells, cells_.begin());
}

Matrix Matrix::transposed() const {
  Matrix result(n_columns_, n_rows_);
  view(result) = view(*this).transpose();
  return result;
}

void Matrix::append_row() { cells_.resize(++n_rows_ * n_columns_); }

void Matrix::append_row_and_column() {
  Matrix larger(n_rows_ + 1, n_columns_ + 1);
  for (Index row = 0; row < n_rows_; ++row) std::ranges::copy((*this)[row], larger[row].begin());
  *this = std::move(larger);
}

void Matrix::erase_row(Index row) {
  cells_.erase(cells_.begin() + row * n_columns_, cells_.begin() + (row + 1) * n_columns_);
  --n_rows_;
}

void Matrix::erase_row_and_column(Index index) {
  erase_row(index);
  Index kept = 0;
  for (Index row = 0; row < n_rows_; ++row) {
    for (Index column = 0; column < n_columns_; ++column) {
      if (column != index) cells_[kept++] = (*this)(row, column);
    }
  }
  --n_columns_;
  cells_.resize(kept);
}

void add_product(Matrix& target, double scale, const Matrix& a, const Matrix& b) {
  view(target).noalias() += scale * view(a) * view(b);
}

void add_cross_product(Matrix& target, double scale, const Matrix& a, const Matrix& b) {
  view(target).noalias() += scale * view(a).transpose() * view(b);
}

Cholesky::Cholesky(const Matrix& matrix) : lower_(matrix) {
  constexpr int kMostTries = 16;
  double jitter = 1e-15;
  for (int tries = 0; tries < kMostTries; ++tries, jitter *= 10) {
    Eigen::Map<Dense> mapped = view(lower_);
    Eigen::Ref<Dense> in_place(mapped);
    if (Eigen::LLT<Eigen::Ref<Dense>>(in_place).info() == Eigen::Success) return;
    lower_ = matrix;
    view(lower_).diagonal() *= 1 + jitter;
  }
  refuse("the features' precision matrix is singular; check noise_scale and feature_scale");
}

double Cholesky::log_determinant() const {
  LogProduct product;
  for (Index at = 0; at < lower_.n_rows(); ++at) product.multiply(lower_(at, at));
  return 2 * product.log();
}

void Cholesky::solve_lower(Matrix& values) const {
  view(lower_).triangularView<Eigen::Lower>().solveInPlace(view(values));
}

void Cholesky::solve_upper(Matrix& values) const {
  view(lower_).transpose().triangularView<Eigen::Upper>().solveInPlace(view(values));
}

Matrix Cholesky::inverse() const {
  Matrix result(lower_.n_rows(), lower_.n_rows());
  view(result).setIdentity();
  solve_lower(result);
  solve_upper(result);
  return result;
}

}  // namespace dimmix::features
