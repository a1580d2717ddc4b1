#pragma once

#include <array>
#include <optional>

#include "dimmix/mixture/state.hpp"

namespace dimmix {

/// Splits and merges that follow the data, for conjugate families and others.
///
/// As in Jain and Neal (2004, 2007), a launch fits two guides to the rows at stake, blind to how
/// they are now divided. It grows them from two random rows, as Dahl's sequential allocation does,
/// but in batches and on a sample. Given the guides the rows choose sides independently, so the
/// proposal and its probability both vectorise.
class SplitMerge {
 public:
  explicit SplitMerge(const MixtureState& state);

  /// An exact move. Returns whether it was accepted.
  bool attempt(MixtureState& state, Workers& workers);

  // For the search only, since they ignore how the clusters were chosen. Each makes its change if
  // that raises the posterior, and returns the estimated gain in logs.

  double split_if_better(MixtureState& state, Label slot, std::optional<Row> seed,
                         Workers& workers);
  double merge_if_better(MixtureState& state, Label kept, Label absorbed, Workers& workers);

 private:
  /// The log probability of an allocation, and of the one with its sides swapped.
  struct Odds {
    double same = 0;
    double swapped = 0;
  };
  /// One task's share of the rows at stake.
  struct Share {
    std::vector<Row> rows;
    Buffer<Label> sides;
    Odds odds;
  };
  /// The rows of one cluster, which is then named twice, or of two.
  struct Stake {
    Label first;
    Label second;
    [[nodiscard]] bool holds(Label label) const { return label == first || label == second; }
  };

  bool try_split(MixtureState& state, Workers& workers);
  bool try_merge(MixtureState& state, Workers& workers);

  /// Fits the guides, and returns the chance with which a split should go on to all the rows.
  double launch(MixtureState& state, Stake stake, std::optional<Row> seed, Workers& workers);
  void fit_guides(MixtureState& state);
  void allocate_evenly(const MixtureState& state, std::span<const Row> rows, Label* sides,
                       Scratch& scratch) const;
  Odds allocate(const MixtureState& state, std::span<const Row> rows,
                std::optional<std::uint64_t> key, Label* sides, Scratch& scratch) const;
  /// Divides one cluster's rows into parts_, or takes two clusters' rows as they are. Returns the
  /// log probability that the guides divide them so.
  double allocate_all(MixtureState& state, Stake stake, Workers& workers);

  /// Each proposes the new parameters, and returns the log ratio of split to merged.
  double weigh_parts(MixtureState& state, const Cluster& whole);
  double weigh_whole(MixtureState& state, Stake stake);
  void split(MixtureState& state, Label slot);
  void merge(MixtureState& state, Stake stake);

  Cluster whole_;
  std::array<Cluster, 2> parts_;
  std::array<Component, 2> guides_;
  std::vector<Row> sample_;
  Buffer<Label> sample_sides_;
  std::vector<Share> shares_;
  std::vector<double> partial_statistics_;
};

}  // namespace dimmix
