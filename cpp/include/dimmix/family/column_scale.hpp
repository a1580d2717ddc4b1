#pragma once

#include <string_view>
#include <vector>

#include "dimmix/core/types.hpp"

namespace dimmix {

/// A row-major table of numbers that the caller owns. NaN marks a missing cell.
struct DataView {
  const double* values;
  Index n_rows;
  Index n_columns;

  [[nodiscard]] double at(Index row, Index column) const {
    return values[row * n_columns + column];
  }
};

/// Where a column lies and how widely it varies. Default priors are set from this alone.
struct ColumnScale {
  /// These two leave out values over 30 spreads from the median, such as sentinels.
  double mean;
  double deviation;
  double lowest;
  double highest;
  double median;
  /// A standard deviation that outliers do not inflate.
  double spread;
};

void check_not_empty(DataView data);

/// Refuses an empty table, and values that are infinite or whose squares would overflow.
void check_values(DataView data, double largest = 1e100);

/// A setting for each column, which a user gave as one number or in full.
std::vector<double> for_each_column(std::vector<double> given, Index n_columns,
                                    std::string_view name);

std::vector<ColumnScale> measure_columns(DataView data);

/// A column's values in order; of a long one, an evenly spaced sample.
std::vector<double> sorted_sample(DataView data, Index column);

}  // namespace dimmix
