#include "dimmix/family/linear_gaussian.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "chain/row_order.hpp"
#include "dimmix/core/error.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

constexpr double kLargestValue = 1e140;
constexpr double kFeatureShape = 2;
constexpr double kFeatureRate = 1;

void check_scale(std::optional<double> scale, double unit, std::string_view name) {
  if (!scale) return;
  require(std::max(*scale / unit, unit / *scale) <= LinearGaussian::kMostScale, name, " is ",
          *scale, ", but must be within a factor of ", LinearGaussian::kMostScale,
          " of the data's spread, which is ", unit);
}

}  // namespace

void check_cells(DataView data) { check_values(data, kLargestValue); }

LinearGaussian::LinearGaussian(DataView data, LinearGaussianOptions options) : options_(options) {
  if (options.noise_scale) require_positive(*options.noise_scale, "noise_scale");
  if (options.feature_scale) require_positive(*options.feature_scale, "feature_scale");
  require(data.n_rows <= kMostRows, "a feature model takes at most ", kMostRows, " rows");
  check_cells(data);
  require(data.n_rows > 1, "features cannot be told from 1 sample; give at least 2 rows");
  measure(data);
  check_scale(options.noise_scale, unit_, "noise_scale");
  check_scale(options.feature_scale, unit_, "feature_scale");

  order_ = scrambled_rows(data.n_rows);
  cells_.reserve(data.n_rows * data.n_columns);
  gap_starts_.push_back(0);
  for (const Row row : order_) {
    for (Label column = 0; column < data.n_columns; ++column) {
      const double value = data.at(row, column);
      if (std::isnan(value)) gaps_.push_back(column);
      cells_.push_back(std::isnan(value) ? 0 : (value - centres_[column]) / unit_);
    }
    gap_starts_.push_back(std::ssize(gaps_));
  }
  if (gaps_.empty()) gap_starts_ = std::vector<Index>();
}

void LinearGaussian::measure(DataView data) {
  const auto for_each_value = [&](auto visit) {
    for (Index row = 0; row < data.n_rows; ++row) {
      for (Index column = 0; column < data.n_columns; ++column) {
        if (!std::isnan(data.at(row, column))) visit(column, data.at(row, column));
      }
    }
  };
  centres_.resize(data.n_columns);
  std::vector<double> counts(data.n_columns);
  for_each_value([&](Index column, double value) {
    ++counts[column];
    if (options_.intercept) centres_[column] += (value - centres_[column]) / counts[column];
  });
  const auto empty = std::ranges::find(counts, 0.0);
  require(empty == counts.end(), "column ", empty - counts.begin(), " has no values");

  double squares = 0;
  double largest = 0;
  for_each_value([&](Index column, double value) {
    squares += (value - centres_[column]) * (value - centres_[column]);
    largest = std::max(largest, std::abs(value - centres_[column]));
  });
  require(largest == 0 || largest > 1 / kLargestValue, "the data vary by only ", largest,
          "; give them in a smaller unit");
  unit_ = largest > 0 ? std::sqrt(squares / std::accumulate(counts.begin(), counts.end(), 0.0))
                      : options_.noise_scale.value_or(options_.feature_scale.value_or(1));
}

LinearGaussian::Variances LinearGaussian::first_variances() const {
  return {std::pow(options_.noise_scale.value_or(unit_) / unit_, 2),
          std::pow(options_.feature_scale.value_or(unit_) / unit_, 2)};
}

void LinearGaussian::draw_noise(Variances& variances, double squares, double count,
                                Generator& rng) const {
  if (options_.noise_scale) return;
  // The precision is a truncated gamma but for the prior's factor exp(-variance / 2).
  constexpr double kLeastRate = 1e-14;
  const double most_precision = std::min(1e12, 1e16 / static_cast<double>(cells_.size()));
  const double proposed = 1 / truncated_gamma(rng, (count - 1) / 2,
                                              std::max(squares / 2, kLeastRate), 0, most_precision);
  if (accept(rng, (variances.noise - proposed) / 2)) variances.noise = proposed;
}

void LinearGaussian::draw_feature(Variances& variances, double squares, double count,
                                  Generator& rng) const {
  if (options_.feature_scale) return;
  variances.feature = (kFeatureRate + squares / 2) / gamma_variate(rng, kFeatureShape + count / 2);
}

double LinearGaussian::log_prior(Variances variances) const {
  const double noise = (std::log(variances.noise) - variances.noise) / 2;
  const double feature =
      -kFeatureShape * std::log(variances.feature) - kFeatureRate / variances.feature;
  return (options_.noise_scale ? 0 : noise) + (options_.feature_scale ? 0 : feature);
}

}  // namespace dimmix
