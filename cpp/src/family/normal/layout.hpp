#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>
#include <memory>
#include <numbers>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <vector>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/family/gaussian.hpp"

namespace dimmix::normal_family {

/// A covariance is one full block, or a block of side 1 for each column. Every formula is written
/// for a block; `Side` is its side where fixing that at compile time pays, else Eigen::Dynamic.
template <int Side>
struct Layout {
  using Vector = Eigen::Matrix<double, Side, 1>;
  using Matrix = Eigen::Matrix<double, Side, Side>;

  Index n_columns;

  [[nodiscard]] Index side() const { return Side == Eigen::Dynamic ? n_columns : Side; }
  [[nodiscard]] Index n_blocks() const { return Side == 1 ? n_columns : 1; }
  /// The entries of all blocks together.
  [[nodiscard]] Index area() const { return n_blocks() * side() * side(); }
  [[nodiscard]] Index on_diagonal(Index column) const {
    return Side == 1 ? column : column * (side() + 1);
  }

  template <class Number>
  [[nodiscard]] auto vector(Number* first, Index block) const {
    using Plain = std::conditional_t<std::is_const_v<Number>, const Vector, Vector>;
    return Eigen::Map<Plain>(first + block * side(), side());
  }
  template <class Number>
  [[nodiscard]] auto matrix(Number* first, Index block) const {
    using Plain = std::conditional_t<std::is_const_v<Number>, const Matrix, Matrix>;
    return Eigen::Map<Plain>(first + block * side() * side(), side(), side());
  }

  // Statistics are: the count, the mean, the scatter about it, and the rows' total weight, which is
  // the count unless tails are heavy.
  [[nodiscard]] Index statistics_size() const { return 2 + n_columns + area(); }
  template <class Number>
  [[nodiscard]] auto centre(std::span<Number> statistics, Index block) const {
    return vector(statistics.data() + 1, block);
  }
  template <class Number>
  [[nodiscard]] auto scatter(std::span<Number> statistics, Index block) const {
    return matrix(statistics.data() + 1 + n_columns, block);
  }

  // Parameters are: μ, the precision Σ⁻¹ = WᵀW, its lower triangular root W, the tails'
  // heaviness if they were restored from a draw, and log |W|.
  [[nodiscard]] Index parameter_size() const { return n_columns + 2 * area() + 2; }
  template <class Number>
  [[nodiscard]] auto mean(std::span<Number> parameters, Index block) const {
    return vector(parameters.data(), block);
  }
  template <class Number>
  [[nodiscard]] auto precision(std::span<Number> parameters, Index block) const {
    return matrix(parameters.data() + n_columns, block);
  }
  template <class Number>
  [[nodiscard]] auto whitening(std::span<Number> parameters, Index block) const {
    return matrix(parameters.data() + n_columns + area(), block);
  }
  template <class Number>
  [[nodiscard]] static Number& log_whitening(std::span<Number> parameters) {
    return parameters.back();
  }
};

/// Makes `Kind<Side>` for the side that suits the columns.
template <template <int> class Kind, class Prior>
std::unique_ptr<Family> make_for_side(bool diagonal, RealColumns data, const Prior& prior) {
  constexpr Index kMostFullColumns = 2000;
  const Index d = data.n_columns();
  if (diagonal || d == 1) return std::make_unique<Kind<1>>(std::move(data), prior);
  if (d == 2) return std::make_unique<Kind<2>>(std::move(data), prior);
  require(d <= kMostFullColumns, "full covariances take at most ", kMostFullColumns,
          " columns, and the data have ", d, "; use diagonal ones");
  return std::make_unique<Kind<Eigen::Dynamic>>(std::move(data), prior);
}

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

/// A user's vector, given as one number or in full.
inline std::vector<double> expand_vector(std::vector<double> given, Index d,
                                         std::string_view name) {
  for (const double value : given) {
    require(std::abs(value) <= 1e200, name, " must be finite; got ", value);
  }
  return for_each_column(std::move(given), d, name);
}

/// A user's positive definite matrix, given as one number, as its diagonal, or in full.
template <int Side>
std::vector<double> expand_matrix(const std::vector<double>& given, Layout<Side> layout,
                                  std::string_view name) {
  const Index d = layout.n_columns;
  std::vector<double> blocks(layout.area());
  if (d > 1 && std::ssize(given) == d * d) {
    require(Side != 1, name, " must be a number or a vector when covariances are diagonal");
    blocks = expand_vector(given, d * d, name);
  } else {
    const std::vector<double> diagonal = expand_vector(given, d, name);
    for (Index column = 0; column < d; ++column) {
      require(diagonal[column] >= 1e-200, name, " must be positive; got ", diagonal[column]);
      blocks[layout.on_diagonal(column)] = diagonal[column];
    }
  }
  const typename Layout<Side>::Matrix matrix = layout.matrix(blocks.data(), 0);
  typename Layout<Side>::Matrix root;
  require(matrix.isApprox(matrix.transpose(), 1e-8) && try_root(matrix, root), name,
          " must be symmetric and positive definite");
  return blocks;
}

}  // namespace dimmix::normal_family
