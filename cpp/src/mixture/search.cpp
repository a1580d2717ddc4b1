#include "dimmix/mixture/search.hpp"

#include <algorithm>

#include "chain/row_order.hpp"
#include "mixture/guesses.hpp"
#include "mixture/outliers.hpp"

namespace dimmix {
namespace {

constexpr Index kFirstPrefix = 1000;
constexpr Index kGrowth = 4;
// Up to this many rows, a round can afford its dearer steps.
constexpr Index kModestRows = 16 * kFirstPrefix;

}  // namespace

void Search::start(MixtureState& state, Moves& moves, Index chain) {
  Workers workers;
  state.assign(std::vector<Label>(prefix_near(kFirstPrefix, state.family->n_rows())), workers);
  scatter_clusters(state, moves, chain % 4 == 0 ? 1 : 3 << (chain % 4 - 1), workers);
}

void Search::round(MixtureState& state, Moves& moves, Workers& workers) {
  constexpr Index kMostRoundsWithoutHigh = 32;
  // Few rows leave many local optima, and make patience cheap.
  const double work_while_quiet = state.family->n_rows() < 2 * kFirstPrefix ? 1e7 : 3e6;
  const double work_before = state.work;
  for (int step = 0; step < 3; ++step) relabel(state, moves, state.n_rows, workers);
  if (state.family->has_latents() && most_clusters_ == 0 && state.n_rows < 2 * kFirstPrefix) {
    isolate_gross_outliers(state, moves, workers);
  }
  if (state.family->has_latents() && state.n_rows <= kModestRows) state.update_latents(workers);
  if (state.family->has_latents() && quiet_rounds_ == 1 && state.n_rows <= kModestRows) {
    dissolve_nested_clusters(state, moves, workers);
  }
  double gain = split_and_merge(state, moves, workers);
  gain = std::max(gain, seek_rare_clusters(state, moves, state.n_rows <= kFirstPrefix, workers));

  quiet_rounds_ = gain > kClearGain ? 0 : quiet_rounds_ + 1;
  rounds_since_high_ = state.n_clusters() > most_clusters_ ? 0 : rounds_since_high_ + 1;
  most_clusters_ = std::max(most_clusters_, state.n_clusters());
  const double patience = std::clamp(work_while_quiet / (state.work - work_before), 3.0, 24.0);
  if (static_cast<double>(quiet_rounds_) < patience &&
      rounds_since_high_ < kMostRoundsWithoutHigh) {
    return;
  }
  if (state.n_rows <= kModestRows && try_finer_clusters(state, moves, workers) &&
      state.n_clusters() > most_clusters_) {
    most_clusters_ = state.n_clusters();
    rounds_since_high_ = 0;
    quiet_rounds_ = 0;
    return;
  }
  *this = {};
  is_done_ = state.n_rows == state.family->n_rows();
  if (is_done_) return review_tiny_clusters(state, moves, workers);
  relabel(state, moves, prefix_near(kGrowth * state.n_rows, state.family->n_rows()), workers);
}

void Search::finish(MixtureState& state, Moves& moves, Workers& workers) {
  if (!is_done_) relabel(state, moves, state.family->n_rows(), workers);
  is_done_ = true;
}

void Search::archive(Archive& archive) {
  archive.field("search_is_done", is_done_);
  archive.count("search_quiet_rounds", quiet_rounds_);
  archive.count("search_rounds_since_high", rounds_since_high_);
  archive.count("search_most_clusters", most_clusters_);
}

}  // namespace dimmix
