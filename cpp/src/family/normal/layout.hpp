#pragma once

#include <Eigen/Core>
#include <cmath>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "dimmix/core/error.hpp"
#include "dimmix/family/gaussian.hpp"
#include "family/normal/algebra.hpp"

namespace dimmix::normal_family {

inline constexpr int kDiagonalShape = 0;

/// A covariance is one full block, or a block of side 1 for each column. Every formula is written
/// for a block. `Shape` is kDiagonalShape, or else the side of the full block: a number where
/// fixing that at compile time pays, and otherwise Eigen::Dynamic.
template <int Shape>
class Layout {
 public:
  static constexpr int kSide = Shape == kDiagonalShape ? 1 : Shape;
  using Vector = Eigen::Matrix<double, kSide, 1>;
  using Matrix = Eigen::Matrix<double, kSide, kSide>;

  explicit Layout(Index n_columns) : n_columns_(n_columns) {}

  [[nodiscard]] Index n_columns() const { return Shape > 0 ? Shape : n_columns_; }
  [[nodiscard]] Index side() const { return kSide == Eigen::Dynamic ? n_columns_ : kSide; }
  [[nodiscard]] Index n_blocks() const { return Shape == kDiagonalShape ? n_columns_ : 1; }
  /// The entries of all blocks together.
  [[nodiscard]] Index area() const { return n_blocks() * side() * side(); }
  [[nodiscard]] Index on_diagonal(Index column) const {
    return kSide == 1 ? column : column * (side() + 1);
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
  [[nodiscard]] Index statistics_size() const { return 2 + n_columns() + area(); }
  template <class Number>
  [[nodiscard]] auto centre(std::span<Number> statistics, Index block) const {
    return vector(statistics.data() + 1, block);
  }
  template <class Number>
  [[nodiscard]] auto scatter(std::span<Number> statistics, Index block) const {
    return matrix(statistics.data() + 1 + n_columns(), block);
  }

  // Parameters are: μ, the precision Σ⁻¹ = WᵀW, its lower triangular root W, the tails'
  // heaviness if they were restored from a draw, and log |W|.
  [[nodiscard]] Index parameter_size() const { return n_columns() + 2 * area() + 2; }
  template <class Number>
  [[nodiscard]] auto mean(std::span<Number> parameters, Index block) const {
    return vector(parameters.data(), block);
  }
  template <class Number>
  [[nodiscard]] auto precision(std::span<Number> parameters, Index block) const {
    return matrix(parameters.data() + n_columns(), block);
  }
  template <class Number>
  [[nodiscard]] auto whitening(std::span<Number> parameters, Index block) const {
    return matrix(parameters.data() + n_columns() + area(), block);
  }
  template <class Number>
  [[nodiscard]] static Number& log_whitening(std::span<Number> parameters) {
    return parameters.back();
  }

 private:
  Index n_columns_;
};

/// Makes `Kind<Shape>` for the shape that suits the columns.
template <template <int> class Kind, class Prior>
std::unique_ptr<Family> make_for_shape(bool diagonal, RealColumns data, const Prior& prior) {
  constexpr Index kMostFullColumns = 2000;
  const Index d = data.n_columns();
  if (d == 1) return std::make_unique<Kind<1>>(std::move(data), prior);
  if (diagonal) return std::make_unique<Kind<kDiagonalShape>>(std::move(data), prior);
  if (d == 2) return std::make_unique<Kind<2>>(std::move(data), prior);
  require(d <= kMostFullColumns, "full covariances take at most ", kMostFullColumns,
          " columns, and the data have ", d, "; use diagonal ones");
  return std::make_unique<Kind<Eigen::Dynamic>>(std::move(data), prior);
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
template <int Shape>
std::vector<double> expand_matrix(const std::vector<double>& given, Layout<Shape> layout,
                                  std::string_view name) {
  const Index d = layout.n_columns();
  std::vector<double> blocks(layout.area());
  if (d > 1 && std::ssize(given) == d * d) {
    require(Shape != kDiagonalShape, name,
            " must be a number or a vector when covariances are diagonal");
    blocks = expand_vector(given, d * d, name);
  } else {
    const std::vector<double> diagonal = expand_vector(given, d, name);
    for (Index column = 0; column < d; ++column) {
      require(diagonal[column] >= 1e-200, name, " must be positive; got ", diagonal[column]);
      blocks[layout.on_diagonal(column)] = diagonal[column];
    }
  }
  const typename Layout<Shape>::Matrix matrix = layout.matrix(blocks.data(), 0);
  typename Layout<Shape>::Matrix root;
  require(matrix.isApprox(matrix.transpose(), 1e-8) && try_root(matrix, root), name,
          " must be symmetric and positive definite");
  return blocks;
}

}  // namespace dimmix::normal_family
