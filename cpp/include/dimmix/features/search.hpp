#pragma once

#include "dimmix/features/state.hpp"

namespace dimmix::features {

/// Looks for the bulk of the posterior, by means that are not exact.
///
/// It works on a growing share of the rows. Each round changes a copy of the state boldly, lets it
/// relax, and keeps it if it scores better. The score estimates the evidence with Z summed out,
/// since the joint density of one Z would throw away every feature whose rows are uncertain.
class Search {
 public:
  /// How many of the rows a search begins with.
  static Index first_rows(Index n_rows);
  /// Gives each chain but the first some features at random, so that chains start far apart.
  static void scatter(State& state, Index chain_number);

  [[nodiscard]] bool is_done() const { return is_done_; }
  void round(State& state, Workers& workers);
  /// Takes in all the rows, wherever the search stands.
  void finish(State& state, Workers& workers);
  void archive(Archive& archive);

 private:
  void next_level(State& state, Workers& workers);

  bool is_done_ = false;
  /// Of the present state, or -∞ if that is yet to be scored.
  double score_ = -kInfinity;
  double best_score_ = -kInfinity;
  /// Rounds since the last real gain, which also says what to try next.
  Index n_failures_ = 0;
  double work_before_level_ = 0;
};

}  // namespace dimmix::features
