#pragma once

#include <optional>
#include <vector>

#include "dimmix/family/column_scale.hpp"

namespace dimmix {

/// How one column was recorded: which true values each written value stands for.
struct Rounding {
  /// The values `origin + k * step`.
  struct Grid {
    double origin;
    double step;
  };
  /// A written value that stands for an interval of its own width.
  struct Tie {
    double value;
    double width;
  };

  /// The step of every value; 0 if they are exact.
  double step = 0;
  /// Coarser steps, finest first, of the values that lie on these grids.
  std::vector<Grid> coarser;
  /// In order of value.
  std::vector<Tie> ties;
  /// Values that stand for all that lies beyond them.
  std::optional<double> censored_below;
  std::optional<double> censored_above;

  [[nodiscard]] bool is_exact() const {
    return step == 0 && coarser.empty() && ties.empty() && !censored_below && !censored_above;
  }
  [[nodiscard]] Interval interval(double value) const;
};

/// Reads rounding and censoring off a column's ties. It looks for grids of any step and origin,
/// not for decimals, so that a change of units changes nothing.
Rounding detect_rounding(DataView data, Index column, const ColumnScale& scale);

}  // namespace dimmix
