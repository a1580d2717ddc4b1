#pragma once

#include <optional>

#include "dimmix/family/real_columns.hpp"
#include "family/normal/observed_part.hpp"
#include "family/normal/tails.hpp"

namespace dimmix::normal_family {

/// The part of a normal family that reads rows: x ~ N(μ, Σ / u), where the row's weight u is 1
/// unless the tails are heavy. Layout gives the form of statistics and parameters.
///
/// In a chain, weights and missing cells are latent values, and densities are given those. In a
/// family whose latent values were never started, as for predictions, they are summed out.
class NormalRows : public Family {
 public:
  NormalRows(RealColumns data, bool diagonal, std::optional<Tails> tails);

  [[nodiscard]] Index n_rows() const final { return data_.n_rows(); }
  void reorder(std::span<const Row> order) final { data_.reorder(order); }
  void summarise(std::span<const Row> rows, Values statistics, Scratch& scratch) const final;
  void log_density(std::span<const Component> components, Rows rows, float* out, Index stride,
                   Scratch& scratch) const final;
  [[nodiscard]] double typical_log_density() const final;

  [[nodiscard]] bool has_latents() const final { return tails_ || !data_.latent_columns().empty(); }
  [[nodiscard]] double latent_urgency(ConstValues parameters) const final;
  void start_latents(Generator& rng) final;
  [[nodiscard]] bool is_incomplete(Index row) const final { return data_.is_incomplete(row); }
  void log_observed_density(std::span<const Component> components, Rows rows, float* out,
                            Index stride, Scratch& scratch) const final;
  void update_latent_law(Rows rows, const Label* labels, std::span<const Component> by_label,
                         Generator& rng) final;
  void redraw_latents(Rows rows, const Label* labels, std::span<const Component> by_label,
                      Generator& rng) final;
  [[nodiscard]] std::vector<double> latents() const final;
  void set_latents(ConstValues values) final;
  [[nodiscard]] bool has_row_weights() const final { return weights() != nullptr; }
  [[nodiscard]] double log_weight_density(Index row) const final;
  void carry_weight(Index row, ConstValues from, ConstValues to) final;

  [[nodiscard]] const RealColumns& data() const { return data_; }
  [[nodiscard]] bool is_diagonal() const { return diagonal_; }
  [[nodiscard]] bool sums_out_latents() const { return !has_started_; }
  /// Null while they are all 1.
  [[nodiscard]] const double* weights() const {
    return has_started_ && tails_ && tails_->heaviness() > 0 ? weights_.data() : nullptr;
  }

 protected:
  [[nodiscard]] const std::vector<ColumnScale>& scales() const { return data_.scales(); }
  [[nodiscard]] const std::optional<Tails>& tails() const { return tails_; }
  void set_heaviness(double heaviness);
  [[nodiscard]] double log_peak(ConstValues parameters) const {
    return parameters.back() - 0.5 * kLogTwoPi * static_cast<double>(data_.n_columns());
  }
  /// The weights' terms of the log joint, which no move on clusters needs.
  [[nodiscard]] double log_latent_density() const;

 private:
  void gaussian_scores(std::span<const Component> components, Rows rows, float* out, Index stride,
                       Scratch& scratch) const;
  void overwrite_incomplete(std::span<const Component> components, Rows rows, float* out,
                            Index stride, Scratch& scratch) const;
  [[nodiscard]] float observed_score(const Component& component, Index row, Scratch& scratch) const;
  [[nodiscard]] ObservedPart observed(Index row, ConstValues parameters, Scratch& scratch) const;
  void redraw_intervals(Index row, ConstValues parameters, double weight, Generator& rng);

  RealColumns data_;
  bool diagonal_;
  std::optional<Tails> tails_;
  bool has_started_ = false;
  std::vector<double> weights_;
  const kernels::Table* kernels_ = &kernels::active();
};

}  // namespace dimmix::normal_family
