#include "dimmix/mixture/mixture.hpp"

namespace dimmix {
namespace {

// Statistics that were updated this many times over are summed afresh, against drift.
constexpr Index kSweepsBetweenRecounts = 256;

struct Sweep {
  MixtureState& state;
  Moves& moves;
  Schedule& schedule;
  Index number;
  Workers& workers;

  /// Runs `action(attempts)` if the move is due, and records its work and its successes.
  template <class Action>
  void run(Schedule::Move move, Action action) {
    const Index attempts = schedule.attempts(move, number);
    if (attempts == 0) return;
    const double before = state.work;
    const Index successes = action(attempts);
    schedule.record(move, attempts, state.work - before, successes);
  }

  void blocked() {
    if (!state.prior.can_list_atoms(state.n_rows)) {
      // Both ways keep the posterior given S, so S may choose between them.
      state.prior.hold_components(true);
      moves.collapsed.run(state, {0, state.n_rows}, workers);
      state.prior.hold_components(false);
      return state.update_parameters();
    }
    if (!moves.atoms.draw(state)) return;
    run(Schedule::kJump,
        [&](Index count) { return moves.jumps.run(state, moves.atoms, count, workers); });
    run(Schedule::kBlocked, [&](Index /*count*/) {
      const Index before = state.n_clusters();
      moves.labels.run(state, moves.atoms, false, workers);
      return std::abs(state.n_clusters() - before);
    });
  }

  Index collapsed() {
    const Rows rows = schedule.pass(number, state.n_rows);
    Index events = moves.collapsed.run(state, rows, workers);
    if (rows.size() < state.n_rows) {
      events += moves.collapsed.run(state, Rows(schedule.outlying), workers);
    }
    return events;
  }

  void all() {
    if (number % kSweepsBetweenRecounts == kSweepsBetweenRecounts - 1) state.recount(workers);
    if (schedule.attempts(Schedule::kBlocked, number) > 0) blocked();
    run(Schedule::kLatents, [&](Index /*count*/) {
      state.update_latents(workers);
      return Index{0};
    });
    run(Schedule::kSplitMerge, [&](Index count) {
      Index accepted = 0;
      while (count-- > 0) accepted += moves.split_merge.attempt(state, workers);
      return accepted;
    });
    // Last, because it may sum the parameters out.
    run(Schedule::kCollapsed, [&](Index /*count*/) { return collapsed(); });
    state.update_parameters();
  }
};

}  // namespace

void run_sweep(MixtureState& state, Moves& moves, Schedule& schedule, Index sweep,
               Workers& workers) {
  Sweep{state, moves, schedule, sweep, workers}.all();
}

}  // namespace dimmix
