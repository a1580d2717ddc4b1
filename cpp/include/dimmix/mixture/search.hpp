#pragma once

#include "dimmix/mixture/moves.hpp"

namespace dimmix {

/// The first part of warm-up. It splits and merges greedily, on a growing prefix of the rows, until
/// it finds nothing more to gain on all of them. None of it is exact.
class Search {
 public:
  /// Chain 0 starts from one cluster, and the others from different numbers of random ones.
  static void start(MixtureState& state, Moves& moves, Index chain);

  [[nodiscard]] bool is_done() const { return is_done_; }
  void round(MixtureState& state, Moves& moves, Workers& workers);
  /// Stops early, with every row labelled.
  void finish(MixtureState& state, Moves& moves, Workers& workers);

  void archive(Archive& archive);

 private:
  bool is_done_ = false;
  Index quiet_rounds_ = 0;
  /// Splits and merges can undo each other for ever, so rounds without a new high are limited.
  Index rounds_since_high_ = 0;
  Index most_clusters_ = 0;
};

}  // namespace dimmix
