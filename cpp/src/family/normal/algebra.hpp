// Linear algebra for the small matrices of a cluster.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>
#include <stdexcept>

#include "dimmix/core/special.hpp"

namespace dimmix::normal_family {

/// The lower Cholesky factor, or false if `matrix` is not positive definite.
template <class Matrix>
bool try_root(const Matrix& matrix, Matrix& root) {
  if constexpr (Matrix::RowsAtCompileTime == 1) {
    root(0) = std::sqrt(matrix(0));
    return matrix(0) > 0;
  } else if constexpr (Matrix::RowsAtCompileTime == 2) {
    const double first = std::sqrt(matrix(0, 0));
    const double rest = matrix(1, 1) - matrix(1, 0) * (matrix(1, 0) / matrix(0, 0));
    root << first, 0, matrix(1, 0) / first, std::sqrt(rest);
    return matrix(0, 0) > 0 && rest > 0;
  } else {
    root = matrix;
    if (Eigen::LLT<Eigen::Ref<Matrix>>(root).info() != Eigen::Success) return false;
    root.template triangularView<Eigen::StrictlyUpper>().setZero();
    return true;
  }
}

/// The lower Cholesky factor of a matrix that is positive definite but for rounding.
template <class Matrix>
Matrix root_of(const Matrix& matrix) {
  Matrix root;
  if (try_root(matrix, root)) return root;
  for (int digits = 14; digits > 0; digits -= 2) {
    Matrix lifted = matrix;
    lifted.diagonal() *= 1 + std::pow(10.0, -digits);
    if (try_root(lifted, root)) return root;
  }
  throw std::runtime_error("a cluster's scatter matrix is not positive definite");
}

/// Replaces lower triangular `left` by left * root⁻¹, which is lower triangular too.
template <class Left, class Root>
void divide_by_root(Left&& left, const Root& root) {
  // Column by column, since Eigen's matrix solver is slow to start and would fill in the zeros.
  for (Index column = root.cols() - 1; column >= 0; --column) {
    const Index below = root.cols() - 1 - column;
    if constexpr (Root::RowsAtCompileTime == Eigen::Dynamic) {
      for (Index later = column + 1; later <= column + below; ++later) {
        const Index rows = root.cols() - later;
        left.col(column).tail(rows) -= root(later, column) * left.col(later).tail(rows);
      }
    } else {
      for (Index later = column + 1; later <= column + below; ++later) {
        left.col(column) -= root(later, column) * left.col(later);
      }
    }
    left.col(column) *= 1 / root(column, column);
  }
}

template <class Root>
typename Root::PlainObject inverse_of_root(const Root& root) {
  typename Root::PlainObject inverse = Root::PlainObject::Identity(root.rows(), root.cols());
  divide_by_root(inverse, root);
  return inverse;
}

/// target = left * right. Eigen's general product is slower for the small matrices usual here.
template <class Target, class Left, class Right>
void multiply(Target&& target, const Left& left, const Right& right) {
  if constexpr (Left::RowsAtCompileTime == Eigen::Dynamic) {
    if (left.rows() > 20) {
      target.noalias() = left * right;
      return;
    }
  }
  target.noalias() = left.lazyProduct(right);
}

template <class Matrix>
void multiply_diagonal(LogProduct& product, const Matrix& matrix) {
  for (Index at = 0; at < matrix.rows(); ++at) product.multiply(matrix(at, at));
}

/// yᵀ M y.
template <class Matrix, class Vector>
double quadratic_form(const Matrix& matrix, const Vector& y) {
  double sum = 0;
  for (Index column = 0; column < matrix.cols(); ++column)
    sum += y(column) * matrix.col(column).dot(y);
  return sum;
}

/// matrix += weight * y yᵀ.
template <class Matrix, class Vector>
void add_outer(Matrix&& matrix, double weight, const Vector& y) {
  for (Index column = 0; column < matrix.cols(); ++column) {
    matrix.col(column) += (weight * y(column)) * y;
  }
}

}  // namespace dimmix::normal_family
