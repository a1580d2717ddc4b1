#pragma once

#include <vector>

#include "dimmix/mixture/state.hpp"

namespace dimmix {

/// The mixing measure during a blocked sweep: the atoms that take part, occupied or not.
struct Atoms {
  std::vector<Label> slots;
  std::vector<double> weights;
  /// The slots' parameters and log weights, less the state's baseline.
  std::vector<Component> components;
  /// Slots that a jump took out. Rows still carry them as labels, until labels are drawn again.
  std::vector<Label> retired;

  [[nodiscard]] Index size() const { return std::ssize(slots); }
  void clear();
  void add(const MixtureState& state, Label slot, double weight);
  void retire(Index atom);

  /// Draws the weights, and the empty atoms' parameters. If a cluster's weight is too small to
  /// take part it returns false, and the sweep must leave the state as it is.
  bool draw(MixtureState& state);

  /// The clusters alone, weighted by their sizes.
  void set_to_clusters(const MixtureState& state);

 private:
  std::vector<double> drawn_;
};

/// Calls `use(first_row, scores)` on the rows from `first` to `last`, in cache-sized blocks.
template <class Use>
void score_rows(const Family& family, std::span<const Component> components, Index first,
                Index last, Scratch& scratch, Use use) {
  const Index count = std::ssize(components);
  const Index length = count <= 6 ? 1024 : 512;
  // An odd number of cache lines, so that the components' rows do not compete for cache sets.
  const Index stride =
      padded(std::min(length, last - first), 2 * kernels::kGroup) + kernels::kGroup;
  float* values = scratch.get<float>(count * stride);
  for (Index row = first; row < last; row += length) {
    const Index n_rows = std::min(length, last - row);
    family.log_density(components, {row, n_rows}, values, stride, scratch.inner());
    use(row, kernels::Scores{values, stride, count, n_rows});
  }
}

/// The work of scoring one row under each of `count` components, and using the scores.
inline double row_cost(const MixtureState& state, Index count) {
  return 0.2 + static_cast<double>(count) * (state.costs.density + 0.12);
}

/// Writes the log density of the rows from `first` to `last` under a mixture.
void log_mixture_density(MixtureState& state, std::span<const Component> components, Index first,
                         Index last, float* out, Workers& workers);

}  // namespace dimmix
