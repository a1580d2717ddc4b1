#pragma once

#include <algorithm>

#include "dimmix/random/variates.hpp"
#include "family/normal/coefficients.hpp"
#include "family/normal/layout.hpp"

namespace dimmix::normal_family {

/// The likelihood x ~ N(μ, Σ): all of a normal family that does not depend on its prior.
template <int Side>
class Clusters : public Family {
 public:
  using Vector = typename Layout<Side>::Vector;
  using Matrix = typename Layout<Side>::Matrix;
  static constexpr bool kDiagonal = Side == 1;

  explicit Clusters(RealColumns data) : data_(std::move(data)), layout_{data_.n_columns()} {}

  [[nodiscard]] Index n_rows() const final { return data_.n_rows(); }
  [[nodiscard]] Index statistics_size() const final { return layout_.statistics_size(); }
  [[nodiscard]] Index parameter_size() const final { return layout_.parameter_size(); }
  void reorder(std::span<const Row> order) final { data_.reorder(order); }

  void summarise(std::span<const Row> rows, Values statistics, Scratch& scratch) const final {
    statistics[0] = static_cast<double>(rows.size());
    kernels_->moments(data_.values(), d(), kDiagonal, rows.data(), std::ssize(rows), &statistics[1],
                      &statistics[1 + d()],
                      kDiagonal ? nullptr : scratch.get<double>((d() + 33) * (d() + 8)));
  }

  void add(ConstValues part, Values whole) const final {
    if (whole[0] > 0) return pool(part, 1, whole);
    std::ranges::copy(part, whole.begin());
  }

  bool subtract(ConstValues part, Values whole) const final {
    constexpr double kMostCancellation = 1e5;
    pool(part, -1, whole);
    for (Index column = 0; column < d(); ++column) {
      const Index at = 1 + d() + layout_.on_diagonal(column);
      const double gap = part[1 + column] - whole[1 + column];
      const double removed = part[at] + std::min(part[0], whole[0]) * gap * gap;
      if (removed > kMostCancellation * (whole[at] + prior_scatter(column))) return false;
    }
    return true;
  }

  void log_density(std::span<const Component> components, Rows rows, float* out, Index stride,
                   Scratch& scratch) const final {
    // Beyond this, single precision would put a row's log density out by more than about 1e-4.
    constexpr double kMostMagnification = 512;
    const Index size = coefficients_size(d(), kDiagonal);
    const Index count = std::ssize(components);
    auto* singles = scratch.get<float, 1>(count * size);
    auto* single_out = scratch.get<float*, 0>(2 * count);
    auto* double_out = single_out + count;
    Index n_singles = 0;
    Index n_doubles = 0;
    for (const Component& component : components) {
      if (write(component, singles + n_singles * size) <= kMostMagnification) {
        single_out[n_singles++] = out;
      } else {
        write(component, scratch.get<double, 1>(count * size) + n_doubles * size);
        double_out[n_doubles++] = out;
      }
      out += stride;
    }
    if (n_singles > 0) {
      kernels_->gaussian_single(
          {data_.tile<float>(rows, scratch), rows.size(), d(), kDiagonal, singles}, n_singles,
          single_out);
    }
    if (n_doubles > 0) {
      kernels_->gaussian_double({data_.tile<double>(rows, scratch), rows.size(), d(), kDiagonal,
                                 scratch.get<double, 1>(0)},
                                n_doubles, double_out);
    }
  }

  [[nodiscard]] double log_likelihood(ConstValues statistics, ConstValues parameters) const final {
    const double count = statistics[0];
    double distances = 0;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const auto precision = layout_.precision(parameters, block);
      const auto gap = layout_.centre(statistics, block) - layout_.mean(parameters, block);
      distances += precision.cwiseProduct(layout_.scatter(statistics, block)).sum() +
                   count * quadratic_form(precision, gap);
    }
    return count * log_peak(parameters) - 0.5 * distances;
  }

  [[nodiscard]] Index moment_dimension() const override {
    return d() + d() * (layout_.side() + 1) / 2;
  }

  void expect(ConstValues parameters, double count, Values statistics) const final {
    statistics[0] = count;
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
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      Vector z = standard_normals(rng);
      layout_.whitening(parameters, block).template triangularView<Eigen::Lower>().solveInPlace(z);
      layout_.vector(row.data(), block) = layout_.mean(parameters, block) + z;
    }
  }

  [[nodiscard]] Index stored_size() const final { return d() + layout_.area(); }
  void store(ConstValues parameters, Values stored) const final {
    write_moments(parameters, 1, stored);
  }
  void restore(ConstValues stored, Values parameters) const final {
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const Matrix covariance = layout_.matrix(stored.data() + d(), block);
      layout_.whitening(parameters, block) = inverse_of_root(root_of(covariance));
    }
    std::copy_n(stored.begin(), d(), parameters.begin());
    derive(parameters);
  }

  [[nodiscard]] bool has_latents() const final { return !data_.latent_columns().empty(); }
  void start_latents(Generator& rng) final { data_.start_latents(rng); }
  [[nodiscard]] std::vector<double> latents() const final { return data_.latents(); }
  void set_latents(ConstValues values) final { data_.set_latents(values); }

  [[nodiscard]] double latent_urgency(ConstValues parameters) const final {
    double urgency = 0;
    for (const Index column : data_.latent_columns()) {
      const Rounding& rounding = data_.rounding()[column];
      if (rounding.censored_below || rounding.censored_above) return 1;
      double width = rounding.coarser.empty() ? rounding.step : rounding.coarser.back().step;
      for (const auto& tie : rounding.ties) width = std::max(width, tie.width);
      urgency = std::max(urgency, width * width * parameters[d() + layout_.on_diagonal(column)]);
    }
    return std::min(urgency, 1.0);
  }

  void redraw_latents(Rows rows, const Label* labels, std::span<const Component> by_label,
                      Generator& rng) final {
    for (Index at = 0; at < rows.size(); ++at) {
      const Index row = rows[at];
      const ConstValues parameters = by_label[labels[row]].parameters;
      const double* values = data_.values() + row * d();
      for (const Index column : data_.latent_columns()) {
        const auto [lower, upper] = data_.interval(row, column);
        if (lower == upper) continue;
        const Index block = kDiagonal ? column : 0;
        const auto precision = layout_.precision(parameters, block).col(column - block);
        const auto gap = layout_.vector(values, block) - layout_.mean(parameters, block);
        const double sharpness = std::sqrt(precision(column - block));
        const double deviation = 1 / sharpness;
        const double centre = values[column] - precision.dot(gap) * deviation * deviation;
        const double z =
            truncated_normal(rng, (lower - centre) * sharpness, (upper - centre) * sharpness);
        data_.set_latent(row, column, std::clamp(centre + z * deviation, lower, upper));
      }
    }
  }

  [[nodiscard]] double typical_log_density() const final {
    double sum = 0;
    for (const ColumnScale& scale : data_.scales()) sum -= std::log(scale.spread) + 1;
    return sum;
  }

  [[nodiscard]] Costs costs() const final {
    const auto columns = static_cast<double>(d());
    const auto area = static_cast<double>(layout_.area());
    const double algebra = Side == Eigen::Dynamic ? 400 + area * (10 + 0.25 * columns) : 15 * area;
    return {.density = 0.02 + 0.009 * (area + columns) * (kDiagonal ? 1 : 0.5),
            .row = 1 + 0.4 * columns + 0.03 * area,
            .cluster = 25 + 20 * columns + algebra};
  }

  [[nodiscard]] const RealColumns& data() const { return data_; }
  [[nodiscard]] Layout<Side> layout() const { return layout_; }

 protected:
  [[nodiscard]] Index d() const { return Side == 2 ? 2 : layout_.n_columns; }

  /// What the prior adds to a column's scatter, beside which smaller errors do not matter.
  [[nodiscard]] virtual double prior_scatter(Index column) const = 0;

  [[nodiscard]] double log_peak(ConstValues parameters) const {
    return layout_.log_whitening(parameters) - 0.5 * kLogTwoPi * static_cast<double>(d());
  }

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

  RealColumns data_;
  Layout<Side> layout_;

 private:
  // Chan, Golub and LeVeque's update, forwards (sign 1) or backwards (sign -1).
  void pool(ConstValues part, double sign, Values whole) const {
    const double total = whole[0] + sign * part[0];
    const double share = sign * part[0] / total;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const auto gap = layout_.centre(part, block) - layout_.centre(whole, block);
      layout_.scatter(whole, block) += sign * layout_.scatter(part, block);
      add_outer(layout_.scatter(whole, block), share * whole[0], gap);
      layout_.centre(whole, block) += share * gap;
    }
    whole[0] = total;
  }

  template <class Real>
  double write(const Component& component, Real* out) const {
    const ConstValues parameters = component.parameters;
    return write_coefficients(data_.scales(), kDiagonal, parameters.data(),
                              layout_.whitening(parameters, 0).data(),
                              component.log_weight + log_peak(parameters), out);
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

  const kernels::Table* kernels_ = &kernels::active();
};

}  // namespace dimmix::normal_family
