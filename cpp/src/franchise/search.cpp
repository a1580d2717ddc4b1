#include "dimmix/franchise/search.hpp"

#include <algorithm>
#include <utility>

#include "franchise/greedy.hpp"
#include "franchise/moves.hpp"

namespace dimmix {
namespace {

constexpr Index kSweepsInRound = 20;
constexpr Index kQuietRounds = 3;
constexpr Index kMostRounds = 12;

GroupLaw stand_in_law() { return GroupLaw(PartitionLaw::dirichlet(10), GammaPrior{2, 0.2}); }

}  // namespace

void FranchiseSearch::begin(FranchiseState& state, Index chain) {
  const double most = std::min<double>(state.top.most_clusters(), state.emissions->most_dishes());
  state.labels = state.emissions->first_labels(static_cast<Index>(most), chain, state.rng);
  state.group_law = stand_in_law();
  state.restart();
  stage_ = kSweeps;
}

void FranchiseSearch::step(FranchiseState& state, const GroupLaw& law, Index chain) {
  if (stage_ == kNotBegun) {
    return state.emissions->is_collapsed() ? begin(state, chain) : finish(state, law, chain);
  }
  state.draw_weights();
  if (stage_ == kSweeps ? sweep(state) : change_topic(state)) return;
  position_ = 0;
  if (stage_ == kRemovals) {
    const Index change = std::abs(state.n_dishes() - std::exchange(last_count_, state.n_dishes()));
    quiet_rounds_ = change <= state.n_dishes() / 32 ? quiet_rounds_ + 1 : 0;
    if (quiet_rounds_ >= kQuietRounds || ++round_ >= kMostRounds) return finish(state, law, chain);
  }
  stage_ = stage_ == kSplits ? kSweeps : stage_ + 1;
}

bool FranchiseSearch::sweep(FranchiseState& state) {
  // Learned from random labels, the concentrations would smooth away what structure there is.
  const bool learns = round_ > 0 || position_ >= kSweepsInRound;
  assign_directly(state, true, learns);
  state.emissions->update(state.labels, state.dishes, learns, state.rng);
  state.update_top();
  return ++position_ < kSweepsInRound * (round_ == 0 ? 2 : 1);
}

bool FranchiseSearch::change_topic(FranchiseState& state) {
  const auto next = std::ranges::lower_bound(state.dishes, position_);
  if (next == state.dishes.end()) return false;
  const Label topic = *next;
  position_ = topic + 1;
  (stage_ == kRemovals ? remove_if_needless : split_if_better)(state, topic);
  return true;
}

void FranchiseSearch::finish(FranchiseState& state, const GroupLaw& law, Index chain) {
  if (is_done()) return;
  if (stage_ == kNotBegun) begin(state, chain);
  state.group_law = law;
  state.restart();
  // The labels are held while the tables and the groups' law come to fit them.
  for (Index step = 0; step < 4; ++step) {
    state.draw_weights();
    assign_directly(state, false, true);
    state.update_top();
  }
  state.emissions->update(state.labels, state.dishes, false, state.rng);
  stage_ = kDone;
}

void FranchiseSearch::archive(Archive& archive, FranchiseState& state, const GroupLaw& law) {
  archive.count("search_stage", stage_, kDone);
  archive.count("search_round", round_);
  archive.count("search_position", position_);
  archive.count("search_last_count", last_count_);
  archive.count("search_quiet_rounds", quiet_rounds_);
  Archive::check(state.emissions->is_collapsed() || is_done() || !has_begun(), "search_stage");
  if (archive.is_restoring()) state.group_law = is_done() ? law : stand_in_law();
}

}  // namespace dimmix
