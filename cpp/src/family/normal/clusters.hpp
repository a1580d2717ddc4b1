#pragma once

#include <algorithm>

#include "dimmix/random/variates.hpp"
#include "family/normal/layout.hpp"
#include "family/normal/rows.hpp"

namespace dimmix::normal_family {

/// The algebra of statistics and parameters, which does not depend on the prior.
template <int Shape>
class Clusters : public NormalRows {
 public:
  using Vector = typename Layout<Shape>::Vector;
  using Matrix = typename Layout<Shape>::Matrix;
  static constexpr bool kDiagonal = Layout<Shape>::kSide == 1;

  explicit Clusters(RealColumns data, std::optional<Tails> tails = {})
      : NormalRows(std::move(data), kDiagonal, std::move(tails)),
        layout_{this->data().n_columns()} {}

  [[nodiscard]] Index statistics_size() const final { return layout_.statistics_size(); }
  [[nodiscard]] Index parameter_size() const final { return layout_.parameter_size(); }

  void add(ConstValues part, Values whole) const final {
    if (whole[0] > 0) return pool(part, 1, whole);
    std::ranges::copy(part, whole.begin());
  }

  bool subtract(ConstValues part, Values whole) const final {
    constexpr double kMostCancellation = 1e5;
    pool(part, -1, whole);
    if (part.back() > kMostCancellation * whole.back()) return false;
    for (Index column = 0; column < d(); ++column) {
      const Index at = 1 + d() + layout_.on_diagonal(column);
      const double gap = part[1 + column] - whole[1 + column];
      const double removed = part[at] + std::min(part.back(), whole.back()) * gap * gap;
      if (removed > kMostCancellation * (whole[at] + prior_scatter(column))) return false;
    }
    return true;
  }

  [[nodiscard]] double log_likelihood(ConstValues statistics, ConstValues parameters) const final {
    const double count = statistics[0];
    double distances = 0;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const auto precision = layout_.precision(parameters, block);
      const auto gap = layout_.centre(statistics, block) - layout_.mean(parameters, block);
      distances += precision.cwiseProduct(layout_.scatter(statistics, block)).sum() +
                   statistics.back() * quadratic_form(precision, gap);
    }
    return count * log_peak(parameters) - 0.5 * distances;
  }

  [[nodiscard]] Index moment_dimension() const override {
    return d() + d() * (layout_.side() + 1) / 2;
  }

  void expect(ConstValues parameters, double count, Values statistics) const final {
    statistics[0] = statistics.back() = count;
    write_moments(parameters, count, statistics.subspan(1));
  }

  [[nodiscard]] bool match(ConstValues statistics, Values parameters) const override {
    return read_moments(statistics.subspan(1), statistics[0], parameters);
  }

  void estimate(ConstValues statistics, Values parameters, Generator& rng) const final {
    std::vector<double> shrunk(statistics.begin(), statistics.end());
    shrunk[0] += static_cast<double>(layout_.side() + 3);
    for (Index column = 0; column < d(); ++column) {
      shrunk[1 + d() + layout_.on_diagonal(column)] += prior_scatter(column);
    }
    if (!match(shrunk, parameters)) this->propose(statistics, parameters, rng);
  }

  [[nodiscard]] Index row_size() const final { return d(); }
  void draw_row(ConstValues parameters, Values row, Generator& rng) const final {
    const double stretch = tails() ? 1 / std::sqrt(tails()->draw_weight(0, 0, rng)) : 1;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      Vector z = stretch * standard_normals(rng);
      layout_.whitening(parameters, block).template triangularView<Eigen::Lower>().solveInPlace(z);
      layout_.vector(row.data(), block) = layout_.mean(parameters, block) + z;
    }
  }

  [[nodiscard]] Index stored_size() const final { return d() + layout_.area() + (tails() ? 1 : 0); }
  void store(ConstValues parameters, Values stored) const final {
    write_moments(parameters, 1, stored);
    if (tails()) stored.back() = tails()->heaviness();
  }
  void restore(ConstValues stored, Values parameters) const final {
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const Matrix covariance = layout_.matrix(stored.data() + d(), block);
      layout_.whitening(parameters, block) = inverse_of_root(root_of(covariance));
    }
    std::copy_n(stored.begin(), d(), parameters.begin());
    if (tails()) parameters[parameters.size() - 2] = stored.back();
    derive(parameters);
  }

  [[nodiscard]] Costs costs() const final {
    const auto columns = static_cast<double>(d());
    const auto area = static_cast<double>(layout_.area());
    const double algebra = Shape == Eigen::Dynamic ? 400 + area * (10 + 0.25 * columns) : 15 * area;
    return {.density = 0.02 + 0.009 * (area + columns) * (kDiagonal ? 1 : 0.5),
            .row = 1 + 0.4 * columns + 0.03 * area,
            .cluster = 25 + 20 * columns + algebra};
  }

 protected:
  [[nodiscard]] Index d() const { return layout_.n_columns(); }

  /// What the prior adds to a column's scatter, beside which smaller errors do not matter.
  [[nodiscard]] virtual double prior_scatter(Index column) const = 0;

  /// Fills in what follows from the whitening.
  void derive(Values parameters) const {
    LogProduct determinant;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const auto whitening = layout_.whitening(parameters, block);
      multiply(layout_.precision(parameters, block), whitening.transpose(), whitening);
      multiply_diagonal(determinant, whitening);
    }
    layout_.log_whitening(parameters) = determinant.log();
  }

  [[nodiscard]] Vector standard_normals(Generator& rng) const {
    Vector z;
    z.resize(layout_.side());
    for (double& entry : z) entry = normal(rng);
    return z;
  }

  Layout<Shape> layout_;

 private:
  // Chan, Golub and LeVeque's update, forwards (sign 1) or backwards (sign -1).
  void pool(ConstValues part, double sign, Values whole) const {
    const double total = whole.back() + sign * part.back();
    const double share = sign * part.back() / total;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const auto gap = layout_.centre(part, block) - layout_.centre(whole, block);
      layout_.scatter(whole, block) += sign * layout_.scatter(part, block);
      add_outer(layout_.scatter(whole, block), share * whole.back(), gap);
      layout_.centre(whole, block) += share * gap;
    }
    whole[0] += sign * part[0];
    whole.back() = total;
  }

  // Moments are μ, then factor * Σ.
  void write_moments(ConstValues parameters, double factor, Values moments) const {
    std::copy_n(parameters.begin(), d(), moments.begin());
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const Matrix root = inverse_of_root(layout_.whitening(parameters, block));
      auto covariance = layout_.matrix(moments.data() + d(), block);
      multiply(covariance, root, root.transpose());
      covariance *= factor;
    }
  }

  bool read_moments(ConstValues moments, double factor, Values parameters) const {
    Matrix root;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const Matrix covariance = layout_.matrix(moments.data() + d(), block) * (1 / factor);
      if (!try_root(covariance, root)) return false;
      layout_.whitening(parameters, block) = inverse_of_root(root);
    }
    std::copy_n(moments.begin(), d(), parameters.begin());
    derive(parameters);
    return true;
  }
};

}  // namespace dimmix::normal_family
