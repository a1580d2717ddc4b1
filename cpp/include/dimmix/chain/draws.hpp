#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dimmix/core/types.hpp"

namespace dimmix {

/// One scalar over the draws.
struct Trace {
  std::string name;
  bool is_count = false;
  std::vector<double> values = {};
};

/// One draw in full. Clusters are numbered from 0, in the order of `weights`.
struct Snapshot {
  Index draw = 0;
  std::vector<Label> labels;
  /// They sum to 1.
  std::vector<double> weights;
  /// Each cluster's, in the form that its family stores.
  std::vector<double> parameters;
  std::vector<double> hyperparameters;
  /// The probability that one more row would open a cluster, before that row is seen.
  double new_share = 0;
};

/// Consecutive draws of one chain. Traces have them all. What is larger is kept only for draws
/// whose number is a multiple of its stride, which doubles whenever the run outgrows its budget.
struct Draws {
  std::vector<Trace> traces;

  Index size_stride = 1;
  /// A pair for each cluster of each kept draw: the draw's number, and the cluster's size.
  std::vector<Index> size_draws;
  std::vector<Index> sizes;

  Index snapshot_stride = 1;
  std::vector<Snapshot> snapshots;

  [[nodiscard]] const std::vector<double>& trace(std::string_view name) const;

  /// The share of draws at each value of a count.
  [[nodiscard]] std::vector<double> pmf(std::string_view name) const;

  /// Drops what the strides no longer keep.
  void prune();
};

}  // namespace dimmix
