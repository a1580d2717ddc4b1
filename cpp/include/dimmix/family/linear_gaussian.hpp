#pragma once

#include <optional>
#include <vector>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/random/generator.hpp"

namespace dimmix {

/// The scales are standard deviations, in the data's units. One that is left out is learned.
struct LinearGaussianOptions {
  std::optional<double> noise_scale = {};
  std::optional<double> feature_scale = {};
  bool intercept = true;
};

/// The likelihood of the feature models, and its data. NaN marks a missing cell.
///
///   row = intercept + the loadings of the row's features + noise
///   intercept ~ flat;  each loading ~ N(0, feature_scale²)
///   each cell's noise ~ N(0, noise_scale²)
///
/// The unit is the root mean square of the cells, about their columns' means if there is an
/// intercept. In that unit, noise_scale ~ HalfNormal(1) above a floor, and
/// feature_scale² ~ InverseGamma(2, 1), which keeps features from fading into the noise.
/// The floor is the larger of 1e-6 and 1e-8 √cells: below it, rounding would sway the likelihood.
///
/// It holds the rows centred, in that unit, and in a fixed random order, so that every prefix of
/// them is a fair sample. All its methods but the constructor speak of those rows.
class LinearGaussian {
 public:
  /// The limit on the ratio of a given scale to the unit, either way.
  static constexpr double kMostScale = 1e5;

  struct Variances {
    double noise;
    double feature;
  };

  explicit LinearGaussian(DataView data, LinearGaussianOptions options = {});

  [[nodiscard]] Index n_rows() const { return std::ssize(order_); }
  [[nodiscard]] Index n_columns() const { return std::ssize(centres_); }
  [[nodiscard]] const LinearGaussianOptions& options() const { return options_; }
  [[nodiscard]] double unit() const { return unit_; }
  [[nodiscard]] ConstValues centres() const { return centres_; }
  /// Where a row stood in the data.
  [[nodiscard]] Index origin(Index row) const { return order_[row]; }

  /// Missing cells hold 0.
  [[nodiscard]] ConstValues rows(Index first, Index count = 1) const {
    return ConstValues(cells_).subspan(first * n_columns(), count * n_columns());
  }
  /// The number of missing cells in earlier rows.
  [[nodiscard]] Index gaps_before(Index row) const { return gaps_.empty() ? 0 : gap_starts_[row]; }
  /// The columns that a row lacks.
  [[nodiscard]] std::span<const Label> gaps(Index row) const {
    return std::span(gaps_).subspan(gaps_before(row), gaps_before(row + 1) - gaps_before(row));
  }

  [[nodiscard]] Variances first_variances() const;
  /// Redraws the noise's, if it is learned, given the sum of squares of so many residuals.
  void draw_noise(Variances& variances, double squares, double count, Generator& rng) const;
  /// The same for the features', given loadings.
  void draw_feature(Variances& variances, double squares, double count, Generator& rng) const;
  /// The density of the learned variances' logs, up to a constant.
  [[nodiscard]] double log_prior(Variances variances) const;

 private:
  void measure(DataView data);

  LinearGaussianOptions options_;
  std::vector<double> centres_;
  double unit_ = 1;
  std::vector<Row> order_;
  std::vector<double> cells_;
  std::vector<Label> gaps_;
  std::vector<Index> gap_starts_;
};

/// As check_values, up to the size that this family can take.
void check_cells(DataView data);

}  // namespace dimmix
