#include "dimmix/mixture/split_merge.hpp"

#include "dimmix/core/special.hpp"
#include "dimmix/random/variates.hpp"
#include "mixture/tally.hpp"

namespace dimmix {
namespace {

// Most merges are refused before any row is read, so they can be tried more often.
constexpr double kSplitShare = 0.25;

// The chance of picking a pair of t + 1 clusters to merge, over that of picking one of t to split.
double log_choice_ratio(Index t) {
  return std::log((1 - kSplitShare) / kSplitShare * 2 / static_cast<double>(t + 1));
}

double evidence(const MixtureState& state, const Cluster& cluster) {
  return state.family->log_evidence(cluster.statistics, cluster.parameters);
}

double propose_and_weigh(MixtureState& state, Cluster& cluster) {
  state.family->propose(cluster.statistics, cluster.parameters, state.rng);
  state.work += 2 * state.costs.cluster;
  return evidence(state, cluster);
}

void pool(const MixtureState& state, const Cluster& first, const Cluster& second, Cluster& whole) {
  whole.statistics = first.statistics;
  state.family->add(second.statistics, whole.statistics);
}

}  // namespace

SplitMerge::SplitMerge(const MixtureState& state)
    : whole_(Cluster::blank(*state.family)), parts_{whole_, whole_} {}

bool SplitMerge::attempt(MixtureState& state, Workers& workers) {
  state.work += 50;
  return uniform(state.rng) < kSplitShare ? try_split(state, workers) : try_merge(state, workers);
}

bool SplitMerge::try_split(MixtureState& state, Workers& workers) {
  const Index t = state.n_clusters();
  const Label slot = state.occupied[uniform_index(state.rng, t)];
  if (state[slot].size() < 2 || state.prior.log_open_weight(state.n_rows, t) == -kInfinity) {
    return false;
  }
  const double chance = launch(state, {slot, slot}, {}, workers);
  if (uniform(state.rng) >= chance) return false;
  const double log_proposal = std::log(chance) + allocate_all(state, {slot, slot}, workers);
  if (!accept(state.rng, weigh_parts(state, state[slot]) + log_choice_ratio(t) - log_proposal)) {
    return false;
  }
  split(state, slot);
  return true;
}

bool SplitMerge::try_merge(MixtureState& state, Workers& workers) {
  const Index t = state.n_clusters();
  if (t < 2) return false;
  const Index first = uniform_index(state.rng, t);
  const Index second = (first + 1 + uniform_index(state.rng, t - 1)) % t;
  const Stake stake{state.occupied[first], state.occupied[second]};
  // The reverse proposal's probability is at most 1, so most merges fail without it.
  double margin = exponential(state.rng) - weigh_whole(state, stake) - log_choice_ratio(t - 1);
  if (!(margin > 0)) return false;
  margin += std::log(launch(state, stake, {}, workers));
  if (!(margin > 0) || !(margin + allocate_all(state, stake, workers) > 0)) return false;
  merge(state, stake);
  return true;
}

double SplitMerge::split_if_better(MixtureState& state, Label slot, std::optional<Row> seed,
                                   Workers& workers) {
  if (state[slot].size() < 2 || state.n_clusters() >= state.prior.most_clusters()) return 0;
  const double chance = launch(state, {slot, slot}, seed, workers);
  if (!seed && uniform(state.rng) >= chance) return 0;
  state.prior.make_room(state.n_clusters() + 1);
  const double log_proposal = allocate_all(state, {slot, slot}, workers);
  const double gain = weigh_parts(state, state[slot]) - log_proposal;
  if (gain > 0) split(state, slot);
  return gain;
}

double SplitMerge::merge_if_better(MixtureState& state, Label kept, Label absorbed,
                                   Workers& workers) {
  const Stake stake{kept, absorbed};
  double gain = -weigh_whole(state, stake);
  if (!(gain > 0)) return gain;
  // Guides fitted to the present division can reproduce it, which a launch could not.
  parts_[0].statistics = state[kept].statistics;
  parts_[1].statistics = state[absorbed].statistics;
  fit_guides(state);
  gain += allocate_all(state, stake, workers);
  if (gain > 0) merge(state, stake);
  return gain;
}

double SplitMerge::launch(MixtureState& state, Stake stake, std::optional<Row> seed,
                          Workers& workers) {
  constexpr Index kRefinements = 4;
  constexpr Index kMostEvenRows = 500;
  const double n_at_stake =
      state[stake.first].size() + (stake.first == stake.second ? 0 : state[stake.second].size());
  // Mostly a small sample, but now and then one large enough to show a faint division.
  const double wanted = std::min(n_at_stake, 96 / uniform(state.rng));
  sample_.clear();
  if (seed) sample_.push_back(*seed);
  Index row = uniform_index(state.rng, state.n_rows);
  for (; static_cast<double>(sample_.size()) < wanted; row = row + 1 < state.n_rows ? row + 1 : 0) {
    if (stake.holds(state.labels[row]) && row != seed) sample_.push_back(static_cast<Row>(row));
  }
  shuffle(state.rng, std::span(sample_).subspan(seed ? 1 : 0));

  const Index size = state.family->statistics_size();
  const Tally tally(room(partial_statistics_, 2 * size), 2, size);
  Label* sides = room(sample_sides_, padded(std::ssize(sample_)));
  const Index all = std::ssize(sample_);
  // In many dimensions the side that gets ahead fits best and takes every later row, unless the
  // sides are kept even while they grow. A seed is meant to stay in the minority.
  const bool is_even = !seed && uniform(state.rng) < 0.7;
  Odds odds;
  for (Index count = 2, left = all > 2 ? kRefinements : 1;; count = std::min(3 * count, all)) {
    const auto rows = std::span(sample_).first(count);
    if (count > 2 && is_even && left == kRefinements && count <= kMostEvenRows) {
      allocate_evenly(state, rows, sides, workers.scratch());
    } else if (count > 2) {
      odds = allocate(state, rows, state.rng(), sides, workers.scratch());
    }
    sides[0] = 0;
    sides[1] = 1;
    tally.fill(
        *state.family, count, [&](Index at) { return sample_[at]; },
        [&](Index at) { return sides[at]; }, workers.scratch());
    for (const Index side : {0, 1}) std::ranges::copy(tally[side], parts_[side].statistics.begin());
    fit_guides(state);
    state.work += 200 + static_cast<double>(count) * (2 * state.costs.row + 4);
    if (count == all && --left == 0) break;
  }
  if (4 * wanted >= n_at_stake) return 1;

  // Reading all the rows is worth more than the launch only if the sample favours a split.
  Cluster pooled = whole_;
  Cluster part = whole_;
  pool(state, parts_[0], parts_[1], pooled);
  double log_factor = log_beta(parts_[0].size() + 1, parts_[1].size() + 1) - odds.same -
                      propose_and_weigh(state, pooled);
  for (const Cluster& guide : parts_) {
    part.statistics = guide.statistics;
    log_factor += propose_and_weigh(state, part);
  }
  return log_factor > 0 ? 1 : 4 * wanted / n_at_stake;
}

void SplitMerge::fit_guides(MixtureState& state) {
  const double total = parts_[0].size() + parts_[1].size();
  for (const Index side : {0, 1}) {
    Cluster& part = parts_[side];
    state.family->estimate(part.statistics, part.parameters, state.rng);
    guides_[side] = {part.parameters, std::log(part.size() / total) - state.baseline};
  }
  state.work += 2 * state.costs.cluster;
}

void SplitMerge::allocate_evenly(const MixtureState& state, std::span<const Row> rows, Label* sides,
                                 Scratch& scratch) const {
  const Index count = std::ssize(rows);
  float* leads = scratch.get<float>(2 * padded(count));
  float* others = leads + padded(count);
  state.family->log_density(guides_, Rows(rows), leads, padded(count), scratch.inner());
  for (Index at = 0; at < count; ++at) others[at] = leads[at] -= others[at];
  std::nth_element(others, others + count / 2, others + count);
  for (Index at = 0; at < count; ++at) sides[at] = leads[at] < others[count / 2];
}

SplitMerge::Odds SplitMerge::allocate(const MixtureState& state, std::span<const Row> rows,
                                      std::optional<std::uint64_t> key, Label* sides,
                                      Scratch& scratch) const {
  constexpr Index kBlock = 256;
  constexpr std::array<Label, 2> kSides{0, 1};
  float* values = scratch.get<float>(5 * kBlock);
  float* totals = values + 2 * kBlock;
  float* uniforms = values + 3 * kBlock;
  Odds odds;
  for (Index first = 0; first < std::ssize(rows); first += kBlock) {
    const Index count = std::min(kBlock, std::ssize(rows) - first);
    const kernels::Scores scores{values, kBlock, 2, count};
    state.family->log_density(guides_, Rows(rows).part(first, count), values, kBlock,
                              scratch.inner());
    state.kernels->log_sum(scores, totals);
    if (key) {
      state.kernels->uniforms(*key, first, count, uniforms);
      state.kernels->draw_labels(scores, uniforms, kSides.data(), uniforms + kBlock, sides + first);
    }
    for (Index at = 0; at < count; ++at) {
      const Index side = sides[first + at];
      odds.same += values[side * kBlock + at] - totals[at];
      odds.swapped += values[(1 - side) * kBlock + at] - totals[at];
    }
  }
  return odds;
}

double SplitMerge::allocate_all(MixtureState& state, Stake stake, Workers& workers) {
  const bool divides = stake.first == stake.second;
  const double share_at_stake = state[stake.first].size() / state.n_rows * (divides ? 1 : 2);
  const double cost = 0.5 + share_at_stake * (2 * state.costs.row + 4);
  const Index size = state.family->statistics_size();
  const RowTasks tasks(state.n_rows, cost, most_tally_tasks(2, size));
  const Tally tallies(room(partial_statistics_, tasks.size() * 2 * size), 2, size);
  shares_.resize(tasks.size());
  const std::uint64_t key = state.rng();
  workers.run(tasks.size(), [&](Index task, Scratch& scratch) {
    auto& [rows, sides, odds] = shares_[task];
    rows.resize(tasks.last(task) - tasks.first(task));
    Index count = 0;
    for (Index row = tasks.first(task); row < tasks.last(task); ++row) {
      rows[count] = static_cast<Row>(row);
      count += stake.holds(state.labels[row]);
    }
    rows.resize(count);
    Label* side = room(sides, padded(count));
    if (divides) {
      odds = allocate(state, rows, Generator(key, task)(), side, scratch);
      tallies.of_task(task).fill(
          *state.family, count, [&](Index at) { return shares_[task].rows[at]; },
          [&](Index at) { return side[at]; }, scratch);
    } else {
      for (Index at = 0; at < count; ++at) side[at] = state.labels[rows[at]] == stake.second;
      odds = allocate(state, rows, {}, side, scratch);
    }
  });
  state.work += cost * static_cast<double>(state.n_rows);

  Odds odds;
  for (const Share& share : shares_) {
    odds = {odds.same + share.odds.same, odds.swapped + share.odds.swapped};
  }
  for (Index side = 0; divides && side < 2; ++side) {
    std::ranges::fill(parts_[side].statistics, 0);
    tallies.add_tasks(*state.family, tasks.size(), side, parts_[side].statistics);
  }
  return log_add(odds.same, odds.swapped);
}

double SplitMerge::weigh_parts(MixtureState& state, const Cluster& whole) {
  if (parts_[0].size() == 0 || parts_[1].size() == 0) return -kInfinity;
  double ratio = state.prior.log_split_ratio(state.n_rows, state.n_clusters(), parts_[0].size(),
                                             parts_[1].size());
  for (Cluster& part : parts_) ratio += propose_and_weigh(state, part);
  return ratio - evidence(state, whole);
}

double SplitMerge::weigh_whole(MixtureState& state, Stake stake) {
  const Cluster& first = state[stake.first];
  const Cluster& second = state[stake.second];
  pool(state, first, second, whole_);
  return state.prior.log_split_ratio(state.n_rows, state.n_clusters() - 1, first.size(),
                                     second.size()) +
         evidence(state, first) + evidence(state, second) - propose_and_weigh(state, whole_);
}

void SplitMerge::split(MixtureState& state, Label slot) {
  const Label opened = state.acquire();
  state.occupied.push_back(opened);
  state[slot] = parts_[0];
  state[opened] = parts_[1];
  for (const Share& share : shares_) {
    for (std::size_t at = 0; at < share.rows.size(); ++at) {
      if (share.sides[at] == 1) state.labels[share.rows[at]] = opened;
    }
  }
}

void SplitMerge::merge(MixtureState& state, Stake stake) {
  state[stake.first] = whole_;
  state.close(stake.second);
  for (const Share& share : shares_) {
    for (const Row row : share.rows) state.labels[row] = stake.first;
  }
}

}  // namespace dimmix
