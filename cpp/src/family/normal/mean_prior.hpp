#pragma once

#include <optional>

#include "dimmix/random/variates.hpp"
#include "family/normal/layout.hpp"

namespace dimmix::normal_family {

/// μ | Σ ~ N(mean, Σ / κ), with κ fixed, or Gamma(1, 1) below a cap. Without the cap, many
/// overlapping clusters could imitate one.
template <int Shape>
class MeanPrior {
 public:
  using Vector = typename Layout<Shape>::Vector;

  MeanPrior(const std::vector<ColumnScale>& scales, const std::vector<double>& mean,
            std::optional<double> precision)
      : layout_{std::ssize(scales)}, learned_(!precision) {
    for (const ColumnScale& scale : scales) mean_.push_back(scale.mean);
    if (!mean.empty()) mean_ = expand_vector(mean, layout_.n_columns(), "mean");
    set_precision(precision.value_or(std::min(0.5 * cap(), 1.0)));
  }

  [[nodiscard]] bool is_learned() const { return learned_; }
  [[nodiscard]] double precision() const { return precision_; }
  [[nodiscard]] double log_precision() const { return log_precision_; }
  [[nodiscard]] auto mean(Index block) const { return layout_.vector(mean_.data(), block); }

  void set_precision(double precision) {
    require(precision >= 1e-100 && precision <= 1e100,
            "mean_precision must be positive and finite; got ", precision);
    precision_ = precision;
    log_precision_ = std::log(precision);
  }

  [[nodiscard]] Vector posterior_mean(ConstValues statistics, Index block) const {
    const double pull = statistics.back() / (precision_ + statistics.back());
    return mean(block) + pull * (layout_.centre(statistics, block) - mean(block));
  }

  /// Draws μ given the statistics and the whitening in `parameters`.
  void draw(ConstValues statistics, Index block, const Vector& normals, Values parameters) const {
    auto mean = layout_.mean(parameters, block);
    mean = normals / std::sqrt(precision_ + statistics.back());
    layout_.whitening(parameters, block).template triangularView<Eigen::Lower>().solveInPlace(mean);
    mean += posterior_mean(statistics, block);
  }

  [[nodiscard]] double log_density(ConstValues parameters) const {
    return log_normal(parameters, log_precision_, precision_ * distance(parameters));
  }

  [[nodiscard]] double log_posterior(ConstValues statistics, ConstValues parameters) const {
    const double precision = precision_ + statistics.back();
    double sum = 0;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const Vector gap = layout_.mean(parameters, block) - posterior_mean(statistics, block);
      sum += quadratic_form(layout_.precision(parameters, block), gap);
    }
    return log_normal(parameters, std::log(precision), precision * sum);
  }

  void update(std::span<const Component> clusters, Generator& rng) {
    if (!learned_) return;
    double rate = 1;
    for (const Component& cluster : clusters) rate += 0.5 * distance(cluster.parameters);
    const double shape = 1 + 0.5 * columns() * static_cast<double>(clusters.size());
    set_precision(std::max(truncated_gamma(rng, shape, rate, 0, cap()), 1e-100));
  }

  /// Up to a constant.
  [[nodiscard]] double log_hyperprior() const { return learned_ ? -precision_ : 0; }

 private:
  [[nodiscard]] double columns() const { return static_cast<double>(layout_.n_columns()); }
  [[nodiscard]] double cap() const { return static_cast<double>(layout_.n_blocks()) / 100; }

  [[nodiscard]] double distance(ConstValues parameters) const {
    double sum = 0;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const auto gap = layout_.mean(parameters, block) - mean(block);
      sum += quadratic_form(layout_.precision(parameters, block), gap);
    }
    return std::max(sum, 0.0);
  }

  [[nodiscard]] double log_normal(ConstValues parameters, double log_precision,
                                  double distance) const {
    return layout_.log_whitening(parameters) + 0.5 * columns() * (log_precision - kLogTwoPi) -
           0.5 * distance;
  }

  Layout<Shape> layout_;
  bool learned_;
  std::vector<double> mean_;
  double precision_ = 0;
  double log_precision_ = 0;
};

}  // namespace dimmix::normal_family
