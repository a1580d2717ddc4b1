#pragma once

#include <optional>
#include <vector>

#include "dimmix/chain/archive.hpp"
#include "dimmix/chain/draws.hpp"
#include "dimmix/process/gamma_prior.hpp"
#include "dimmix/process/partition_law.hpp"

namespace dimmix {

/// A partition law with the state that a chain needs beside it: the concentration, if that is
/// learned, and the number of components S.
///
/// With a static γ, the moves on the partition sum S out, and `update` draws it again. With
/// γ_s = γ / s there is no v_n(t), so they hold S fixed.
class PartitionPrior {
 public:
  enum class Gamma { fixed_per_component, divided_among_components };

  /// The law's concentration is the starting value, if it is to be learned.
  explicit PartitionPrior(PartitionLaw law, std::optional<GammaPrior> concentration = {},
                          Gamma gamma = Gamma::fixed_per_component);

  [[nodiscard]] bool is_dynamic() const { return dynamic_; }
  [[nodiscard]] double join_offset() const;
  /// n counts the row being seated, and t does not.
  double log_open_weight(Index n, Index t);
  /// How the probability changes when one of t clusters is cut into parts of these sizes.
  double log_split_ratio(Index n, Index t, double first, double second);
  [[nodiscard]] double most_clusters() const;

  /// Draws S and the concentration, given the clusters' sizes.
  void update(std::span<const Index> sizes, Index n, Generator& rng);
  /// Raises S, if need be, after the search has added clusters.
  void make_room(Index t);
  /// While held, S is not summed out even if it could be.
  void hold_components(bool held) { holds_components_ = held; }

  /// Of the partition and the state that is not summed out, up to a constant.
  double log_prob(std::span<const Index> sizes, Index n);
  /// Sets a draw's weights, and the probability that row n + 1 opens a cluster.
  void describe(std::span<const Index> sizes, Index n, Generator rng, Snapshot& snapshot);

  // The mixing weights, for the blocked sweep. Only atoms above `smallest_weight` take part in it:
  // they are finitely many under every process, and leaving the others be is an exact restriction.

  [[nodiscard]] bool has_weights() const { return law_.discount() == 0; }
  /// Whether the atoms are, for now, few enough to list.
  [[nodiscard]] bool can_list_atoms(Index n, double extra = 0) const;
  static double smallest_weight(Index n) { return 0.005 / static_cast<double>(n); }

  /// Whether the weights' density is unbounded near 0.
  [[nodiscard]] bool favours_tiny_weights() const {
    return !is_finite() || dynamic_ || law_.concentration() < 1;
  }

  /// Draws the weights of the clusters, followed by those of the empty atoms that take part.
  void draw_weights(std::span<const Index> sizes, Index n, Generator& rng,
                    std::vector<double>& weights);

  /// How the density of the set of weights changes when one atom is cut in two. `extra` is -1 if
  /// that cut has been made already and 0 if not; `weights` are those that take part now.
  double log_cut_ratio(double extra, double first, double second, ConstValues weights);
  void add_atoms(double count) { n_components_ += count; }

  void add_traces(std::vector<Trace>& traces) const;
  /// Writes those traces' values, and returns the rest of `out`.
  [[nodiscard]] Values observe(Values out) const;
  /// Of a chain that has t clusters.
  void archive(Archive& archive, Index t);

 private:
  [[nodiscard]] bool is_finite() const { return law_.count_prior() != nullptr; }
  [[nodiscard]] bool conditions_on_components() const { return dynamic_ || holds_components_; }
  [[nodiscard]] double gamma_at(double concentration, double components) const {
    return dynamic_ ? concentration / components : concentration;
  }
  [[nodiscard]] double log_prob_given(std::span<const Index> sizes, Index n, double concentration,
                                      double components) const;
  void update_dynamic_components(std::span<const Index> sizes, Index n, Generator& rng);
  double log_cut_constant(double components);

  PartitionLaw law_;
  std::optional<GammaPrior> hyperprior_;
  bool dynamic_;
  bool holds_components_ = false;
  double n_components_;
  /// The sum of the log weights of the atoms that take no part.
  double log_small_weights_ = 0;
  std::vector<double> cut_constants_;
};

}  // namespace dimmix
