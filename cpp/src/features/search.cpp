#include "dimmix/features/search.hpp"

#include <algorithm>
#include <cmath>

#include "chain/row_order.hpp"
#include "dimmix/features/moves.hpp"
#include "dimmix/random/variates.hpp"
#include "features/guesses.hpp"

namespace dimmix::features {
namespace {

constexpr Index kFirstRows = 512;
constexpr Index kGrowth = 4;
// The guesses hold a copy of the rows, so the search takes in the rest without them.
constexpr Index kMostCells = 2'500'000;
constexpr double kLevelWork = 5e8;
// Rounds of failure that end a level. Where rounds are cheap, it waits for kPatience.
constexpr Index kLeastPatience = 7;
constexpr Index kPatience = 6 * kLeastPatience;
constexpr double kCheapWork = 5e7;

// Kills the features that do not pay for their loadings.
void prune(State& state) {
  while (state.n_features() > 0) {
    const Regression regression = state.regress(state.design);
    const Matrix mean = regression.mean();
    const Matrix covariance = regression.covariance();
    state.work += 2 * Regression::work(state.design.width(), state.n_columns());
    Index weakest = 0;
    double least = 0;
    for (Index k = 1; k < state.design.width(); ++k) {
      // The Savage-Dickey ratio for loadings of 0.
      const double variance = covariance(k, k) * state.variances.noise;
      const double log_factor = dot(mean[k], mean[k]) / variance +
                                state.n_columns() * std::log(variance / state.variances.feature);
      if (log_factor < least) std::tie(weakest, least) = std::pair{k, log_factor};
    }
    if (weakest == 0) return;
    state.design.erase(weakest);
  }
}

void settle(State& state, Workers& workers) {
  flip_complements(state, workers);
  state.draw_loadings();
  state.draw_scalars();
  blocked_rows(state, workers);
  state.draw_loadings();
  state.draw_scalars();
  blocked_rows(state, workers, {.favours_misfits = true});
  prune(state);
}

// Returns the score.
double relax(State& state, Workers& workers) {
  constexpr int kScored = 2;
  settle(state, workers);
  settle(state, workers);
  double score = 0;
  for (int sweep = 0; sweep < kScored; ++sweep) {
    state.draw_loadings();
    state.draw_scalars();
    const double surprise = blocked_rows(state, workers, {.measures_surprise = true});
    score += (state.log_joint() + surprise) / kScored;
  }
  return score;
}

// Forgets some features, finds them anew, and unmixes the result.
bool rebuild(State& state, Workers& workers) {
  constexpr Index kMostForgotten = 6;
  if (state.n_features() < 2) return false;
  const Index count =
      2 + uniform_index(state.rng, std::min(state.n_features(), kMostForgotten) - 1);
  for (Index done = 0; done < count; ++done) {
    state.design.erase(1 + uniform_index(state.rng, state.n_features()));
  }
  const Index wanted = state.n_features() + count;
  for (Index tries = 0; tries <= count && state.n_features() < wanted; ++tries) {
    if (add_features(state, workers)) settle(state, workers);
  }
  if (uniform(state.rng) < 0.5) unmix_features(state, workers);
  return true;
}

// Returns false if there was nothing to try.
bool perturb(State& state, Index turn, Workers& workers) {
  switch (turn % kLeastPatience) {
    case 1:
      return unmix_features(state, workers);
    case 3:
    case 5:
      return drop_feature(state, turn / kLeastPatience * 2 + turn % kLeastPatience / 5, workers);
    case 6:
      return rebuild(state, workers);
    default:
      return add_features(state, workers);
  }
}

void take_in(State& state, Index n_rows, Workers& workers) {
  const Index before = state.n_rows;
  if (n_rows == before) return;
  state.extend(n_rows, workers);
  Column old = Column::all(before);
  old.words.resize(Column::n_words(n_rows));
  decode_rows(state, old ^ Column::all(n_rows), before);
  blocked_rows(state, workers);
  blocked_rows(state, workers, {.favours_misfits = true});
}

}  // namespace

Index Search::first_rows(Index n_rows) { return prefix_near(kFirstRows, n_rows); }

void Search::scatter(State& state, Index chain_number) {
  Workers workers;
  for (Index added = 0; added < 2 * (chain_number % 4) && state.has_room(); ++added) {
    Column column = Column::none(state.n_rows);
    const double share = uniform(state.rng);
    for (Index row = 0; row < state.n_rows; ++row) {
      if (uniform(state.rng) < share) column.flip(row);
    }
    if (column.size() > 0) state.append(column, workers);
  }
  state.draw_loadings();
}

void Search::round(State& state, Workers& workers) {
  if (score_ == -kInfinity) {
    best_score_ = score_ = relax(state, workers);
    return;
  }
  State trial = state;
  const double score = perturb(trial, n_failures_, workers) ? relax(trial, workers) : -kInfinity;
  // Scores are noisy, by more where there are more loadings.
  const double margin = 1 + std::sqrt(state.design.width() * state.n_columns());
  n_failures_ = score > best_score_ + margin ? 0 : n_failures_ + 1;
  best_score_ = std::max(best_score_, score);
  // A feature in doubt is better left out, for the exact moves to weigh.
  const Index added = trial.n_features() - state.n_features();
  if (score > score_ + margin * std::clamp<Index>(added, -1, 1)) {
    state = std::move(trial);
    score_ = score;
  } else {
    state.rng = trial.rng;
    state.work = trial.work;
  }
  state.work += 1000;
  const double spent = state.work - work_before_level_;
  if (n_failures_ >= (state.work < kCheapWork ? kPatience : kLeastPatience) || spent > kLevelWork) {
    next_level(state, workers);
  }
}

void Search::next_level(State& state, Workers& workers) {
  const Index all = state.family->n_rows();
  const Index wanted = prefix_near(kGrowth * state.n_rows, all);
  if (state.n_rows == all || wanted * (state.n_columns() + state.design.width()) > kMostCells) {
    return finish(state, workers);
  }
  take_in(state, wanted, workers);
  score_ = -kInfinity;
  n_failures_ = 0;
  work_before_level_ = state.work;
}

void Search::finish(State& state, Workers& workers) {
  take_in(state, state.family->n_rows(), workers);
  is_done_ = true;
}

void Search::archive(Archive& archive) {
  archive.field("search_is_done", is_done_);
  archive.field("search_score", score_);
  archive.field("search_best_score", best_score_);
  archive.count("search_failures", n_failures_, kPatience);
  archive.amount("search_work", work_before_level_);
}

}  // namespace dimmix::features
