// Arrays as the families take them.
#pragma once

#include "bindings.hpp"
#include "dimmix/core/error.hpp"
#include "dimmix/family/column_scale.hpp"

namespace dimmix::bindings {

inline DataView view_of(const Array<double>& values) {
  require(values.ndim() == 2, "the data must be a table of rows and columns");
  return {values.data(), values.shape(0), values.shape(1)};
}

inline std::vector<ColumnScale> scales_of(const Array<double>& fields) {
  constexpr py::ssize_t kFields = sizeof(ColumnScale) / sizeof(double);
  require(fields.ndim() == 2 && fields.shape(1) == kFields, "the columns' scales are damaged");
  std::vector<ColumnScale> scales;
  for (py::ssize_t column = 0; column < fields.shape(0); ++column) {
    const double* at = fields.data(column, 0);
    scales.push_back({at[0], at[1], at[2], at[3], at[4], at[5]});
  }
  return scales;
}

}  // namespace dimmix::bindings
