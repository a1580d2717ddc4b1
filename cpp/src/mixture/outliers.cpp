#include "mixture/outliers.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dimmix/random/variates.hpp"

namespace dimmix {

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

double seek_rare_clusters(MixtureState& state, Moves& moves, bool visits_all, Workers& workers) {
  const std::vector<Row> outlying = outlying_rows(state, moves, workers);
  const Row seed = outlying[uniform_index(state.rng, std::ssize(outlying))];
  const double gain = moves.split_merge.split_if_better(state, state.labels[seed], seed, workers);
  moves.collapsed.run(state, visits_all ? Rows(0, state.n_rows) : Rows(outlying), workers);
  state.update_parameters();
  return gain;
}

}  // namespace dimmix
