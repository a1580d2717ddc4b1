#pragma once

#include <numbers>

#include "dimmix/random/variates.hpp"
#include "family/normal/layout.hpp"

namespace dimmix::normal_family {

/// Each block of Σ ~ InverseWishart(dof, Ψ). Ψ is fixed, or diagonal with Ψ[j][j] ~ Gamma(shape,
/// rates[j]) above a floor, without which exact ties would make the posterior improper.
template <int Shape>
class CovariancePrior {
 public:
  using Matrix = typename Layout<Shape>::Matrix;
  /// In squared spreads of the column.
  static constexpr double kFloor = 1e-10;

  CovariancePrior(const RealColumns& data, double dof, const std::vector<double>& scale,
                  double shape, std::vector<double> rates)
      : layout_{data.n_columns()}, dof_(dof), shape_(shape) {
    require(dof_ > side() - 1 && dof_ < 1e12, "dof must be finite and above ", side() - 1, "; got ",
            dof_);
    log_gammas_ = log_gammas(dof_);
    std::vector<double> start;
    for (const ColumnScale& column : data.scales())
      start.push_back(0.5 * column.spread * column.spread);
    scale_ = expand_matrix(scale.empty() ? start : scale, layout_, "scale");
    if (scale.empty()) {
      rates_ = std::move(rates);
      for (Index column = 0; column < layout_.n_columns(); ++column) {
        // Clusters far narrower than the rounding step could imitate any histogram.
        const double step = data.rounding()[column].step;
        floors_.push_back(std::max(2 * start[column] * kFloor, step * step / 6));
      }
    }
    refresh();
  }

  [[nodiscard]] double dof() const { return dof_; }
  [[nodiscard]] auto scale(Index block) const { return layout_.matrix(scale_.data(), block); }
  [[nodiscard]] double diagonal(Index column) const { return scale_[layout_.on_diagonal(column)]; }
  [[nodiscard]] Index n_learned() const { return std::ssize(rates_); }
  [[nodiscard]] bool is_traced() const { return n_learned() == 1; }

  /// The log normalising constant of InverseWishart(dof, Ψ) over all blocks, given log |Ψ| / 2.
  [[nodiscard]] double log_normaliser(double dof, double log_root) const {
    return dof * log_root - (dof == dof_ ? log_gammas_ : log_gammas(dof));
  }
  [[nodiscard]] double log_normaliser() const { return log_normaliser_; }

  /// The power of |W| in that density, for Σ⁻¹ = WᵀW.
  [[nodiscard]] double power(double dof) const { return dof + side() + 1; }

  [[nodiscard]] double log_density(ConstValues parameters) const {
    double trace = 0;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      trace += scale(block).cwiseProduct(layout_.precision(parameters, block)).sum();
    }
    return log_normaliser_ + power(dof_) * layout_.log_whitening(parameters) - 0.5 * trace;
  }

  /// Draws W for Σ ~ InverseWishart(dof, scale), by Bartlett's decomposition.
  template <class Whitening>
  static void draw(double dof, const Matrix& scale, Whitening whitening, Generator& rng) {
    constexpr double kSmallestChiSquare = 1e-60;  // Keeps a very vague prior's draws finite.
    const Index side = scale.rows();
    for (Index column = 0; column < side; ++column) {
      const double shape = 0.5 * (dof - static_cast<double>(side - 1 - column));
      for (Index row = 0; row < side; ++row)
        whitening(row, column) = row > column ? normal(rng) : 0;
      whitening(column, column) =
          std::sqrt(std::max(2 * gamma_variate(rng, shape), kSmallestChiSquare));
    }
    divide_by_root(whitening, root_of(scale));
  }

  void update(std::span<const Component> clusters, Generator& rng) {
    if (rates_.empty()) return;
    const double shape = shape_ + 0.5 * dof_ * static_cast<double>(clusters.size());
    for (Index column = 0; column < n_learned(); ++column) {
      const Index at = layout_.on_diagonal(column);
      double rate = rates_[column];
      for (const Component& cluster : clusters) {
        rate += 0.5 * cluster.parameters[layout_.n_columns() + at];
      }
      scale_[at] = truncated_gamma(rng, shape, rate, floors_[column], kInfinity);
    }
    refresh();
  }

  /// Up to a constant.
  [[nodiscard]] double log_hyperprior() const {
    double sum = rates_.empty() ? 0 : (shape_ - 1) * 2 * log_root_;
    for (Index column = 0; column < n_learned(); ++column) sum -= rates_[column] * diagonal(column);
    return sum;
  }

  [[nodiscard]] std::vector<double> learned() const {
    std::vector<double> values(n_learned());
    for (Index column = 0; column < n_learned(); ++column) values[column] = diagonal(column);
    return values;
  }

  void set_learned(ConstValues values) {
    require(std::ssize(values) == n_learned(), "the stored hyperparameters are of another model");
    for (Index column = 0; column < n_learned(); ++column) {
      require_positive(values[column], "a stored scale");
      scale_[layout_.on_diagonal(column)] = values[column];
    }
    refresh();
  }

 private:
  [[nodiscard]] double side() const { return static_cast<double>(layout_.side()); }

  [[nodiscard]] double log_gammas(double dof) const {
    double sum = 0.5 * dof * side() * std::numbers::ln2 +
                 0.25 * side() * (side() - 1) * (kLogTwoPi - std::numbers::ln2);
    for (Index at = 0; at < layout_.side(); ++at) sum += log_gamma(0.5 * (dof - at));
    return sum * static_cast<double>(layout_.n_blocks());
  }

  void refresh() {
    LogProduct product;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      if (rates_.empty()) {
        multiply_diagonal(product, root_of<Matrix>(scale(block)));
      } else {
        multiply_diagonal(product, scale(block));
      }
    }
    log_root_ = (rates_.empty() ? 1 : 0.5) * product.log();
    log_normaliser_ = log_normaliser(dof_, log_root_);
  }

  Layout<Shape> layout_;
  double dof_;
  double shape_;
  std::vector<double> rates_;
  std::vector<double> floors_;
  std::vector<double> scale_;
  double log_gammas_ = 0;
  double log_root_ = 0;
  double log_normaliser_ = 0;
};

}  // namespace dimmix::normal_family
