#pragma once

#include <atomic>
#include <limits>
#include <memory>

#include "dimmix/chain/archive.hpp"
#include "dimmix/chain/draws.hpp"
#include "dimmix/core/workers.hpp"

namespace dimmix {

/// How far one call may take a chain. However a run is cut into calls, its draws are the same.
struct Limits {
  static constexpr Index kUnlimited = std::numeric_limits<Index>::max();

  /// Sweeps of warm-up, or draws.
  Index count = kUnlimited;
  /// Counted work, in nominal nanoseconds. The call ends with the sweep that passes it.
  double work = kInfinity;
  /// The same by the clock.
  double seconds = kInfinity;
  /// The same by the labels in the snapshots that the call is to return.
  Index labels = kUnlimited;
  Index n_threads = 1;
  /// Another thread may set this to end the call after the present sweep.
  const std::atomic<bool>* cancel = nullptr;
};

/// A Markov chain for any of the models. It is a value: it can be copied, saved and restored.
///
/// Its life has three parts. The search looks for the bulk of the posterior by any means. The
/// sweeps of warm-up then settle there, and tune the mix of moves. From the first draw on, that
/// mix is frozen and every move is exact.
class Chain {
 public:
  virtual ~Chain() = default;
  [[nodiscard]] virtual std::unique_ptr<Chain> clone() const = 0;

  /// Searches, then sweeps `limits.count` times or, with no count, until the chain has settled.
  /// Returns the log joint after each sweep.
  std::vector<double> warm_up(const Limits& limits = {});

  /// Ends warm-up, wherever it stands, and keeps every `thin`-th sweep as a draw.
  Draws sample(const Limits& limits, Index thin = 1);

  [[nodiscard]] virtual bool is_searching() const = 0;
  [[nodiscard]] bool is_settled() const { return is_settled_; }
  [[nodiscard]] Index n_warmup_sweeps() const { return n_warmup_sweeps_; }
  [[nodiscard]] Index n_draws() const { return n_draws_; }
  /// All the work so far, in nominal nanoseconds.
  [[nodiscard]] virtual double work() const = 0;

  /// The traces' names, with no values. The first is "log_joint" and the second the model's count.
  [[nodiscard]] virtual std::vector<Trace> traces() const = 0;
  /// The traces' present values.
  virtual void observe(Values out) = 0;
  /// The present draw. Taking it does not change the chain's course.
  [[nodiscard]] virtual Snapshot snapshot() = 0;

  [[nodiscard]] Fields save();
  /// Takes up a state saved by a chain on the same model. If it throws, discard this chain.
  void restore(const Fields& fields);

 protected:
  /// Chains with one seed and different numbers are independent.
  static Generator generator_of(std::uint64_t seed, Index number);
  void require_draw() const;

  virtual void search(Workers& workers) = 0;
  virtual void sweep(Workers& workers) = 0;
  /// Ends the search if it is still going, and sets the mix of moves from the sweeps so far.
  virtual void tune(Workers& workers) = 0;
  /// The sizes of the present clusters, topics or features.
  [[nodiscard]] virtual std::span<const Index> sizes() = 0;
  /// Roughly, for a stored snapshot.
  [[nodiscard]] virtual double snapshot_bytes() const = 0;
  virtual void archive(Archive& archive) = 0;

 private:
  double warm_up_sweep(Workers& workers);
  void record(Draws& draws, Values observed);
  void archive_all(Archive& archive);

  Index n_warmup_sweeps_ = 0;
  Index n_draws_ = 0;
  Index sweeps_since_draw_ = 0;
  /// 0 until warm-up ends.
  Index most_snapshots_ = 0;
  bool is_settled_ = false;
  double work_in_search_ = 0;
  /// Sums of the log joint and of its square over this window of warm-up, and its mean in the last.
  std::vector<double> window_ = {0, 0, -kInfinity};
};

}  // namespace dimmix
