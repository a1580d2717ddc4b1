#pragma once

#include "dimmix/franchise/state.hpp"

namespace dimmix {

/// The first part of warm-up. None of it is exact.
///
/// Rows start from a search of the pooled rows. Topics start plentiful and at random; then rounds
/// of sweeps alternate with greedy removals and splits. Meanwhile a Dirichlet process stands in for
/// the groups' law, because it offers every topic to every token.
class FranchiseSearch {
 public:
  [[nodiscard]] bool is_done() const { return stage_ == kDone; }
  [[nodiscard]] bool has_begun() const { return stage_ != kNotBegun; }

  /// A short step. `law` is the model's own, to which the state returns at the end.
  void step(FranchiseState& state, const GroupLaw& law, Index chain);
  /// Stops early.
  void finish(FranchiseState& state, const GroupLaw& law, Index chain);

  /// Restoring also sets the law that is in force.
  void archive(Archive& archive, FranchiseState& state, const GroupLaw& law);

 private:
  enum Stage : Index { kNotBegun, kSweeps, kRemovals, kSplits, kDone };

  void begin(FranchiseState& state, Index chain);
  // Each returns whether its stage goes on.
  bool sweep(FranchiseState& state);
  bool change_topic(FranchiseState& state);

  Index stage_ = kNotBegun;
  Index round_ = 0;
  /// The sweep or the slot that is next.
  Index position_ = 0;
  /// Of topics, after the last removals.
  Index last_count_ = 0;
  Index quiet_rounds_ = 0;
};

}  // namespace dimmix
