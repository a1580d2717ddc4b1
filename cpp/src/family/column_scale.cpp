#include "dimmix/family/column_scale.hpp"

#include <algorithm>
#include <cmath>

#include "dimmix/core/error.hpp"

namespace dimmix {
namespace {

constexpr double kLargestValue = 1e100;
constexpr double kSmallestSpread = 1e-100;

std::vector<double> sample_of(DataView data, Index column) {
  constexpr Index kMostValues = 20'000;
  std::vector<double> sample(std::min(data.n_rows, kMostValues));
  for (Index at = 0; at < std::ssize(sample); ++at) {
    sample[at] = data.at(at * data.n_rows / std::ssize(sample), column);
  }
  return sample;
}

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

void measure_robustly(std::vector<double> sample, ColumnScale& scale) {
  constexpr double kDeviationsPerMedianDistance = 1.4826;
  scale.median = median_of(sample);
  for (double& value : sample) value = std::abs(value - scale.median);
  std::erase(sample, 0.0);  // Otherwise a column that is mostly one value would have no spread.
  if (!sample.empty()) {
    scale.spread = std::min(kDeviationsPerMedianDistance * median_of(sample), scale.deviation);
  } else {
    scale.spread = scale.deviation;
  }
}

}  // namespace

void check_values(DataView data) {
  require(data.n_rows > 0, "the data have no rows");
  require(data.n_columns > 0, "the data have no columns");
  for (Index cell = 0; cell < data.n_rows * data.n_columns; ++cell) {
    if (std::abs(data.values[cell]) <= kLargestValue) continue;
    refuse("row ", cell / data.n_columns, ", column ", cell % data.n_columns, " holds ",
           data.values[cell], "; values must be finite and at most ", kLargestValue, " in size");
  }
}

std::vector<ColumnScale> measure_columns(DataView data) {
  std::vector<ColumnScale> scales(data.n_columns, {0, 0, kInfinity, -kInfinity, 0, 0});
  const auto each_cell = [&](auto visit) {
    for (Index row = 0; row < data.n_rows; ++row) {
      for (Index column = 0; column < data.n_columns; ++column) {
        visit(scales[column], data.at(row, column));
      }
    }
  };
  const double share = 1.0 / static_cast<double>(data.n_rows);
  each_cell([&](ColumnScale& scale, double value) {
    scale.mean += share * value;
    scale.lowest = std::min(scale.lowest, value);
    scale.highest = std::max(scale.highest, value);
  });
  each_cell([](ColumnScale& scale, double value) {
    scale.deviation += (value - scale.mean) * (value - scale.mean);
  });
  for (Index column = 0; column < data.n_columns; ++column) {
    ColumnScale& scale = scales[column];
    if (scale.lowest == scale.highest) {
      const double value = scale.lowest;
      const double size = std::max(std::abs(value), 1.0);
      scale = {value, size, value, value, value, size};
      continue;
    }
    scale.deviation = std::sqrt(share * scale.deviation);
    measure_robustly(sample_of(data, column), scale);
    require(scale.spread >= kSmallestSpread, "column ", column, " varies by less than ",
            kSmallestSpread, "; multiply it by a large number");
  }
  return scales;
}

std::vector<double> sorted_sample(DataView data, Index column) {
  std::vector<double> sample = sample_of(data, column);
  std::ranges::sort(sample);
  return sample;
}

}  // namespace dimmix
