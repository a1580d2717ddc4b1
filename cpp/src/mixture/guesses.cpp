#include "mixture/guesses.hpp"

#include <algorithm>
#include <utility>

#include "dimmix/random/variates.hpp"
#include "mixture/outliers.hpp"

namespace dimmix {
namespace {

// The cluster that best explains the rows of another.
Label nearest_cluster(MixtureState& state, Label slot) {
  const Cluster& own = state[slot];
  state.work += static_cast<double>(state.n_clusters()) * 0.1 * state.costs.cluster;
  return *std::ranges::max_element(state.occupied, {}, [&](Label other) {
    if (other == slot) return -kInfinity;
    return state.family->log_likelihood(own.statistics, state[other].parameters) / own.size();
  });
}

}  // namespace

void relabel(MixtureState& state, Moves& moves, Index n_rows, Workers& workers) {
  moves.atoms.set_to_clusters(state);
  const bool grows = std::exchange(state.n_rows, n_rows) != n_rows;
  moves.labels.run(state, moves.atoms, grows, workers);
  if (grows && state.family->has_latents()) {
    isolate_gross_outliers(state, moves, workers);
    state.update_latents(workers);
  }
  state.update_parameters();
}

double split_and_merge(MixtureState& state, Moves& moves, Workers& workers) {
  double best_gain = 0;
  for (const Label slot : std::vector(state.occupied)) {
    const Label nearest = nearest_cluster(state, slot);
    if (nearest == slot) continue;
    best_gain =
        std::max(best_gain, moves.split_merge.merge_if_better(state, nearest, slot, workers));
  }
  for (const Label slot : std::vector(state.occupied)) {
    best_gain = std::max(best_gain, moves.split_merge.split_if_better(state, slot, {}, workers));
  }
  // One launch often misses the seam in a cluster that holds many, and those fit their rows worst.
  // In many dimensions it often misses that between two.
  constexpr int kExtraTries = 6;
  std::vector<Label> loosest = state.occupied;
  std::ranges::stable_sort(loosest, {}, [&](Label slot) {
    const Cluster& cluster = state[slot];
    return state.family->log_likelihood(cluster.statistics, cluster.parameters) / cluster.size();
  });
  loosest.resize(loosest.size() / 8 + (state.family->moment_dimension() >= 100 ? 1 : 0));
  for (const Label slot : loosest) {
    for (int tries = 0; tries < kExtraTries; ++tries) {
      best_gain = std::max(best_gain, moves.split_merge.split_if_better(state, slot, {}, workers));
    }
  }
  return best_gain;
}

void dissolve_nested_clusters(MixtureState& state, Moves& moves, Workers& workers) {
  const double nested = 0.7 * std::sqrt(static_cast<double>(state.family->moment_dimension()));
  for (const Label slot : std::vector(state.occupied)) {
    if (state[slot].size() == 0) continue;
    const Label nearest = nearest_cluster(state, slot);
    const auto fit = [&](Label under) {
      return state.family->log_likelihood(state[slot].statistics, state[under].parameters);
    };
    if (nearest == slot || fit(slot) - fit(nearest) > nested * state[slot].size()) continue;
    const Label lighter = state[slot].size() < state[nearest].size() ? slot : nearest;
    moves.atoms.set_to_clusters(state);
    moves.atoms.retire(std::ranges::find(state.occupied, lighter) - state.occupied.begin());
    moves.labels.run(state, moves.atoms, true, workers);
    for (int step = 0; step < 4; ++step) {
      state.update_parameters();
      state.update_latents(workers);
    }
  }
}

void scatter_clusters(MixtureState& state, Moves& moves, double wanted, Workers& workers) {
  // Clusters with too few rows for their parameters can shatter into singletons and stay so.
  const double rows_each = 2 + std::sqrt(static_cast<double>(state.family->parameter_size()));
  const auto count = static_cast<Index>(std::min(
      {wanted, static_cast<double>(state.n_rows) / rows_each, state.prior.most_clusters()}));
  if (count < 2) return;
  Atoms& atoms = moves.atoms;
  atoms.clear();
  atoms.retired = state.occupied;
  while (atoms.size() < count) {
    atoms.add(state, state.acquire(), 1);
    Cluster& cluster = state[atoms.slots.back()];
    const auto row = static_cast<Row>(uniform_index(state.rng, state.n_rows));
    state.family->summarise({&row, 1}, cluster.statistics, workers.scratch());
    state.family->estimate(cluster.statistics, cluster.parameters, state.rng);
  }
  moves.labels.run(state, atoms, true, workers);
  state.prior.make_room(state.n_clusters());
  state.update_parameters();
}

bool try_finer_clusters(MixtureState& state, Moves& moves, Workers& workers) {
  constexpr Index kMostDimensions = 14;
  const Index dimension = state.family->moment_dimension();
  if (dimension == 0 || dimension > kMostDimensions) return false;
  Fields saved;
  Archive saving = Archive::saving(saved);
  state.archive(saving);
  const double before = state.log_joint();
  const double wanted = std::min(10.0 * static_cast<double>(state.n_clusters()), 300.0);
  // From one cluster, so that the hyperparameters forget the present shapes. Each scattering then
  // teaches them a smaller scale, which makes the next one sharper.
  state.assign(std::vector<Label>(state.n_rows), workers);
  for (int scattering = 0; scattering < 3; ++scattering) {
    scatter_clusters(state, moves, wanted, workers);
    for (int step = 0; step < 8; ++step) state.update_parameters();
  }
  for (int round = 0; round < 4; ++round) {
    for (int step = 0; step < 3; ++step) relabel(state, moves, state.n_rows, workers);
    split_and_merge(state, moves, workers);
  }
  state.update_parameters();
  if (state.log_joint() > before + 5 * kClearGain) return true;
  const std::pair progress{state.rng, state.work};
  Archive restoring = Archive::restoring(saved);
  state.archive(restoring);
  std::tie(state.rng, state.work) = progress;
  return false;
}

}  // namespace dimmix
