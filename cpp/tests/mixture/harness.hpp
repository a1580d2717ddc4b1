// Ways to run chosen moves of a mixture, and to compare what they visit with a known law.
#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>

#include "checks.hpp"
#include "dimmix/mixture/mixture.hpp"

namespace harness {

using namespace dimmix;

/// Some moves, and how often each runs in a sweep.
struct Mix {
  std::string name;
  double blocked = 0;
  double jumps = 0;
  double split_merge = 0;
  double collapsed = 0;
  double latents = 0;
  double outliers = 0;
};

inline const Mix kBlocked{.name = "Blocked", .blocked = 1};
/// So many jumps that they, and not the label draw, decide the number of atoms.
inline const Mix kJumps{.name = "Jumps", .blocked = 1, .jumps = 8};
inline const Mix kSplitMerge{.name = "SplitMerge", .split_merge = 3};
inline const Mix kCollapsed{.name = "Collapsed", .collapsed = 1};

inline Schedule schedule_of(const Mix& mix, Index n_rows) {
  Schedule schedule;
  schedule.rates[Schedule::kBlocked] = mix.blocked;
  schedule.rates[Schedule::kJump] = mix.jumps;
  schedule.rates[Schedule::kSplitMerge] = mix.split_merge;
  schedule.rates[Schedule::kCollapsed] = mix.collapsed;
  schedule.rates[Schedule::kLatents] = mix.latents;
  schedule.rates[Schedule::kOutliers] = mix.outliers;
  schedule.pass_length = n_rows;
  for (Row row = 0; mix.outliers > 0 && row < n_rows; ++row) schedule.outlying.push_back(row);
  return schedule;
}

/// Makes rows look so dear that even a few hundred are cut into several tasks.
inline void force_many_tasks(MixtureState& state) { state.costs.density = state.costs.row = 1e5; }

/// The present values of the prior's traces.
inline std::map<std::string, double> prior_values(const MixtureState& state) {
  std::vector<Trace> traces;
  state.prior.add_traces(traces);
  std::vector<double> values(traces.size());
  std::ignore = state.prior.observe(values);
  std::map<std::string, double> named;
  for (std::size_t at = 0; at < traces.size(); ++at) named[traces[at].name] = values[at];
  return named;
}

/// Calls `visit(state)` after each of `n_sweeps` sweeps, which follow some from one cluster.
template <class Visit>
void run_sweeps(MixtureState& state, Schedule schedule, Index n_sweeps, Visit visit) {
  constexpr Index kBurnIn = 500;
  Workers workers;
  state.assign(std::vector<Label>(state.family->n_rows()), workers);
  Moves moves(state);
  for (Index sweep = 0; sweep < kBurnIn + n_sweeps; ++sweep) {
    run_sweep(state, moves, schedule, sweep, workers);
    if (sweep >= kBurnIn) visit(state);
  }
}

/// A quantity's initial, and its value.
using Event = std::pair<char, int>;
using Chances = std::map<Event, double>;

/// How often each event happens in each stretch of a run.
class Frequencies {
 public:
  explicit Frequencies(Index n_draws) : length_(n_draws / kBatches) {}

  void next_draw() { ++draw_; }
  void note(Event event) { ++counts_[event][std::min(draw_ / length_, kBatches - 1)]; }

  /// Rare events have no reliable standard error, but impossible ones must never happen.
  void expect_to_match(const Chances& chances) const {
    for (const auto& [event, counts] : counts_) {
      EXPECT_TRUE(chances.contains(event) && chances.at(event) > 0)
          << event.first << " = " << event.second << " is impossible";
    }
    const auto n_draws = static_cast<double>(length_ * kBatches);
    for (const auto& [event, chance] : chances) {
      if (chance * n_draws < 300) continue;
      checks::Estimate found = share_of(event);
      EXPECT_LT(found.error, 0.03) << "the chain mixes too slowly to be judged";
      found.error = std::max(found.error, std::sqrt(chance * std::abs(1 - chance) / n_draws));
      EXPECT_TRUE(checks::agree(found, {chance, 1e-4})) << event.first << " = " << event.second;
    }
  }

 private:
  static constexpr Index kBatches = 100;

  [[nodiscard]] checks::Estimate share_of(Event event) const {
    if (!counts_.contains(event)) return {0, 0};
    checks::Average average;
    for (const double count : counts_.at(event)) average.add(count / length_);
    return average.estimate();
  }

  Index length_;
  Index draw_ = 0;
  std::map<Event, std::array<double, kBatches>> counts_;
};

}  // namespace harness
