#include "dimmix/family/column_scale.hpp"

#include <algorithm>
#include <cmath>

#include "dimmix/core/error.hpp"

namespace dimmix {
namespace {

constexpr double kSmallestSpread = 1e-100;
constexpr double kGrossDistance = 30;  // in spreads from the median

struct Sums {
  double count = 0;
  double gaps = 0;
  double squares = 0;
};

std::vector<double> sample_of(DataView data, Index column) {
  constexpr Index kMostValues = 20'000;
  std::vector<double> sample(std::min(data.n_rows, kMostValues));
  for (Index at = 0; at < std::ssize(sample); ++at) {
    sample[at] = data.at(at * data.n_rows / std::ssize(sample), column);
  }
  std::erase_if(sample, [](double value) { return std::isnan(value); });
  return sample;
}

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Sets the median, and the spread if the sample shows one.
void measure_robustly(std::vector<double> sample, ColumnScale& scale) {
  constexpr double kDeviationsPerMedianDistance = 1.4826;
  if (sample.empty()) sample = {scale.lowest};
  scale.median = median_of(sample);
  for (double& value : sample) value = std::abs(value - scale.median);
  std::erase(sample, 0.0);  // Otherwise a column that is mostly one value would have no spread.
  scale.spread = sample.empty() ? scale.highest - scale.lowest
                                : kDeviationsPerMedianDistance * median_of(sample);
}

}  // namespace

void check_not_empty(DataView data) {
  require(data.n_rows > 0, "the data have no rows");
  require(data.n_columns > 0, "the data have no columns");
}

void check_values(DataView data, double largest) {
  check_not_empty(data);
  for (Index cell = 0; cell < data.n_rows * data.n_columns; ++cell) {
    if (!(std::abs(data.values[cell]) > largest)) continue;
    refuse("row ", cell / data.n_columns, ", column ", cell % data.n_columns, " holds ",
           data.values[cell], "; values must be finite and at most ", largest, " in size");
  }
}

std::vector<double> for_each_column(std::vector<double> given, Index n_columns,
                                    std::string_view name) {
  require(given.size() == 1 || std::ssize(given) == n_columns, name, " has ", given.size(),
          " entries, but the data have ", n_columns, " columns");
  given.resize(n_columns, given.front());
  return given;
}

std::vector<ColumnScale> measure_columns(DataView data) {
  std::vector<ColumnScale> scales(data.n_columns, {0, 0, kInfinity, -kInfinity, 0, 0});
  std::vector<Sums> sums(data.n_columns);
  const auto each_cell = [&](auto visit) {
    for (Index row = 0; row < data.n_rows; ++row) {
      for (Index column = 0; column < data.n_columns; ++column) {
        visit(scales[column], sums[column], data.at(row, column));
      }
    }
  };
  each_cell([](ColumnScale& scale, Sums& /*sums*/, double value) {
    scale.lowest = value < scale.lowest ? value : scale.lowest;
    scale.highest = value > scale.highest ? value : scale.highest;
  });
  for (Index column = 0; column < data.n_columns; ++column) {
    ColumnScale& scale = scales[column];
    if (scale.lowest > scale.highest) scale.lowest = scale.highest = 0;
    measure_robustly(sample_of(data, column), scale);
  }
  each_cell([](const ColumnScale& scale, Sums& sum, double value) {
    const double gap = value - scale.median;
    if (!(std::abs(gap) <= kGrossDistance * scale.spread)) return;
    sum = {sum.count + 1, sum.gaps + gap, sum.squares + gap * gap};
  });
  for (Index column = 0; column < data.n_columns; ++column) {
    ColumnScale& scale = scales[column];
    const auto [count, gaps, squares] = sums[column];
    if (scale.lowest == scale.highest) {
      scale.mean = scale.median;
      scale.deviation = scale.spread = std::max(std::abs(scale.mean), 1.0);
      continue;
    }
    scale.mean = scale.median + gaps / count;
    scale.deviation = std::sqrt((squares - gaps * gaps / count) / count);
    scale.spread = std::min(scale.spread, scale.deviation);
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
