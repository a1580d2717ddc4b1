#pragma once

#include <array>

#include "dimmix/mixture/state.hpp"

namespace dimmix {

enum class Sampler { automatic, collapsed, blocked };

struct SamplerOptions {
  Sampler sampler = Sampler::automatic;
  /// False leaves jumps, splits and merges out of every sweep. The search still uses its own.
  bool split_merge = true;
};

/// How often each move runs. It depends on the sweep's number and never on the state, so a mix of
/// exact moves stays exact. Warm-up sets it from counted work, and it is then frozen.
class Schedule {
 public:
  enum Move { kBlocked, kJump, kLatents, kSplitMerge, kCollapsed, kOutliers, kMoves };

  /// Attempts in a sweep, on average.
  std::array<double, kMoves> rates = {};
  /// The length of a collapsed pass. One that is short of all the rows takes them in rotation, and
  /// visits the `outlying` ones every time. The move for outliers picks among those at random.
  Index pass_length = 0;
  std::vector<Row> outlying;

  [[nodiscard]] Index attempts(Move move, Index sweep) const {
    const auto so_far = [&](Index sweeps) { return static_cast<Index>(rates[move] * sweeps); };
    return so_far(sweep + 1) - so_far(sweep);
  }
  /// The rows of the collapsed pass in this sweep.
  [[nodiscard]] Rows pass(Index sweep, Index n_rows) const;

  /// Counts what a move cost, and how often it changed the number of clusters or atoms. A
  /// collapsed pass counts an attempt for each row.
  void record(Move move, Index attempts, double work, Index successes) {
    attempts_[move] += static_cast<double>(attempts);
    work_[move] += work;
    successes_[move] += static_cast<double>(successes);
  }

  /// Sets the rates from the records so far.
  void tune(const MixtureState& state, SamplerOptions options);

  void archive(Archive& archive, Index n_rows);

 private:
  [[nodiscard]] std::array<double, kMoves> shares(double gibbs_cost, double dimension) const;
  [[nodiscard]] double cost(Move move, double guess) const {
    return (work_[move] + guess) / (attempts_[move] + 1);
  }

  std::array<double, kMoves> attempts_ = {};
  std::array<double, kMoves> work_ = {};
  std::array<double, kMoves> successes_ = {};
};

}  // namespace dimmix
