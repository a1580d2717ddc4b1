#include "dimmix/mixture/mixture.hpp"
#include "dimmix/random/variates.hpp"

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
      // Both ways keep the posterior given S and the concentration, and change neither, so those
      // may choose between them.
      state.prior.hold_components(true);
      moves.collapsed.run(state, {0, state.n_rows}, workers);
      state.prior.hold_components(false);
      for (const Label slot : state.occupied) {
        state.family->update(state[slot].statistics, state[slot].parameters, state.rng);
      }
      return;
    }
    if (!moves.atoms.draw(state)) return;
    run(Schedule::kJump,
        [&](Index count) { return moves.jumps.run(state, moves.atoms, count, workers); });
    run(Schedule::kBlocked, [&](Index /*count*/) {
      moves.labels.run(state, moves.atoms, false, workers);
      return Index{0};
    });
  }

  void collapsed() {
    const Rows rows = schedule.pass(number, state.n_rows);
    const double before = state.work;
    Index events = moves.collapsed.run(state, rows, workers);
    if (rows.size() < state.n_rows) {
      events += moves.collapsed.run(state, Rows(schedule.outlying), workers);
    }
    schedule.record(Schedule::kCollapsed, rows.size(), state.work - before, events);
  }

  void outliers() {
    run(Schedule::kOutliers, [&](Index count) {
      while (count-- > 0) {
        const Index at = uniform_index(state.rng, std::ssize(schedule.outlying));
        moves.outliers.visit(state, schedule.outlying[at], workers);
      }
      return Index{0};
    });
  }

  void all() {
    if (number % kSweepsBetweenRecounts == kSweepsBetweenRecounts - 1) state.recount(workers);
    if (schedule.attempts(Schedule::kBlocked, number) > 0) blocked();
    run(Schedule::kLatents, [&](Index /*count*/) {
      state.update_latents(workers);
      return Index{0};
    });
    if (!schedule.outlying.empty() && OutlierGibbs::serves(*state.family)) outliers();
    run(Schedule::kSplitMerge, [&](Index count) {
      Index accepted = 0;
      while (count-- > 0) accepted += moves.split_merge.attempt(state, workers);
      return accepted;
    });
    // Last, because it may sum the parameters out.
    if (schedule.attempts(Schedule::kCollapsed, number) > 0) collapsed();
    state.update_parameters();
  }
};

}  // namespace

void run_sweep(MixtureState& state, Moves& moves, Schedule& schedule, Index sweep,
               Workers& workers) {
  Sweep{state, moves, schedule, sweep, workers}.all();
}

}  // namespace dimmix
