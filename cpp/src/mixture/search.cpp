#include "dimmix/mixture/search.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

constexpr Index kFirstPrefix = 1000;
constexpr Index kGrowth = 4;
// A smaller gain, in logs, is within the noise of a chain that has arrived.
constexpr double kClearGain = 4;

Index prefix_near(Index wanted, const MixtureState& state) {
  const Index all = state.family->n_rows();
  return 2 * wanted > all ? all : wanted;
}

// Heavy tails would take a gross outlier in, at a cost to every cluster's fit, and once its latent
// weight is small nothing shows it up. So such rows are set apart before their weights are drawn.
void isolate_gross_outliers(MixtureState& state, Moves& moves, Workers& workers) {
  constexpr int kMostClusters = 12;
  constexpr double kGrossGain = 50;
  for (int made = 0; made < kMostClusters; ++made) {
    const std::vector<Row> outlying = outlying_rows(state, moves, workers);
    const auto worst = std::ranges::find_if(outlying, [&](Row row) {
      return state[state.labels[row]].size() > 2 && !state.family->is_incomplete(row);
    });
    if (worst == outlying.end()) return;
    // The row must lie far out: 20 deviations, or as far as its own pull on the cluster allows.
    // Otherwise the split would only cut an ordinary heavy tail from its core.
    const Cluster& cluster = state[state.labels[*worst]];
    std::vector<double> row(cluster.statistics.size());
    state.family->summarise({&*worst, 1}, row, workers.scratch());
    const double shortfall =
        state.family->log_likelihood(cluster.statistics, cluster.parameters) / cluster.size() -
        state.family->log_likelihood(row, cluster.parameters);
    if (shortfall < std::min(200.0, cluster.size() / 16) ||
        moves.split_merge.split_if_better(state, state.labels[*worst], *worst, workers) <
            kGrossGain) {
      return;
    }
  }
}

// Stochastic EM: labels given the clusters as they are, then parameters given the labels.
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

// The cluster that best explains the rows of another.
Label nearest_cluster(MixtureState& state, Label slot) {
  const Cluster& own = state[slot];
  state.work += static_cast<double>(state.n_clusters()) * 0.1 * state.costs.cluster;
  return *std::ranges::max_element(state.occupied, {}, [&](Label other) {
    if (other == slot) return -kInfinity;
    return state.family->log_likelihood(own.statistics, state[other].parameters) / own.size();
  });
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
  constexpr int kExtraTries = 6;
  std::vector<Label> loosest = state.occupied;
  std::ranges::stable_sort(loosest, {}, [&](Label slot) {
    const Cluster& cluster = state[slot];
    return state.family->log_likelihood(cluster.statistics, cluster.parameters) / cluster.size();
  });
  loosest.resize(loosest.size() / 8);
  for (const Label slot : loosest) {
    for (int tries = 0; tries < kExtraTries; ++tries) {
      best_gain = std::max(best_gain, moves.split_merge.split_if_better(state, slot, {}, workers));
    }
  }
  return best_gain;
}

// Random pairs of rows would seldom find a rare cluster, so it is sought among the outlying ones.
double seek_rare_clusters(MixtureState& state, Moves& moves, Workers& workers) {
  const std::vector<Row> outlying = outlying_rows(state, moves, workers);
  const Row seed = outlying[uniform_index(state.rng, std::ssize(outlying))];
  const double gain = moves.split_merge.split_if_better(state, state.labels[seed], seed, workers);
  const bool is_short = state.n_rows <= kFirstPrefix;
  moves.collapsed.run(state, is_short ? Rows(0, state.n_rows) : Rows(outlying), workers);
  state.update_parameters();
  return gain;
}

// A core and a halo can imitate one heavy-tailed cluster, and given the rows' latent weights no
// merge of the two pays. So take the lighter away, and leave it to splits to restore a real one.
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

// Replaces the clusters by as many as is safe, up to `wanted`, around random rows.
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

// A line of small clusters passes for one long one, and no cut in two improves on that. So, where
// it is cheap, start again from many more clusters, and keep the result if it is clearly better.
bool try_finer_clusters(MixtureState& state, Moves& moves, Workers& workers) {
  constexpr Index kMostDimensions = 14;
  const Index dimension = state.family->moment_dimension();
  if (dimension == 0 || dimension > kMostDimensions || state.n_rows > 16 * kFirstPrefix)
    return false;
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

}  // namespace

void Search::start(MixtureState& state, Moves& moves, Index chain) {
  Workers workers;
  state.assign(std::vector<Label>(prefix_near(kFirstPrefix, state)), workers);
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
  if (state.family->has_latents() && state.n_rows <= 16 * kFirstPrefix)
    state.update_latents(workers);
  if (state.family->has_latents() && quiet_rounds_ == 1 && state.n_rows <= 16 * kFirstPrefix) {
    dissolve_nested_clusters(state, moves, workers);
  }
  double gain = split_and_merge(state, moves, workers);
  gain = std::max(gain, seek_rare_clusters(state, moves, workers));

  quiet_rounds_ = gain > kClearGain ? 0 : quiet_rounds_ + 1;
  rounds_since_high_ = state.n_clusters() > most_clusters_ ? 0 : rounds_since_high_ + 1;
  most_clusters_ = std::max(most_clusters_, state.n_clusters());
  const double patience = std::clamp(work_while_quiet / (state.work - work_before), 3.0, 24.0);
  if (static_cast<double>(quiet_rounds_) < patience &&
      rounds_since_high_ < kMostRoundsWithoutHigh) {
    return;
  }
  if (try_finer_clusters(state, moves, workers) && state.n_clusters() > most_clusters_) {
    most_clusters_ = state.n_clusters();
    rounds_since_high_ = 0;
    quiet_rounds_ = 0;
    return;
  }
  *this = {};
  is_done_ = state.n_rows == state.family->n_rows();
  if (!is_done_) relabel(state, moves, prefix_near(kGrowth * state.n_rows, state), workers);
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

std::vector<Row> outlying_rows(MixtureState& state, Moves& moves, Workers& workers) {
  const Index count = std::min<Index>(state.n_rows, 32);
  moves.atoms.set_to_clusters(state);
  std::vector<Component> components;
  for (Index atom = 0; atom < moves.atoms.size(); ++atom) {
    // A cluster of a row or two explains those rows well, but only by being fitted to them.
    const bool is_tiny = state[moves.atoms.slots[atom]].size() <= 2;
    if (!is_tiny || (atom + 1 == moves.atoms.size() && components.empty())) {
      components.push_back(moves.atoms.components[atom]);
    }
  }
  Buffer<float> densities(padded(state.n_rows));
  log_mixture_density(state, components, 0, state.n_rows, densities.data(), workers);
  std::vector<Row> rows(state.n_rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::partial_sort(rows, rows.begin() + count, {},
                            [&](Row row) { return std::pair(densities[row], row); });
  return {rows.begin(), rows.begin() + count};
}

}  // namespace dimmix
