#include "mixture/outliers.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

std::vector<Row> lowest_rows(const Buffer<float>& values, Index n_rows) {
  const Index count = std::min<Index>(n_rows, 32);
  std::vector<Row> rows(n_rows);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::partial_sort(rows, rows.begin() + count, {},
                            [&](Row row) { return std::pair(values[row], row); });
  return {rows.begin(), rows.begin() + count};
}

}  // namespace

std::vector<Row> outlying_rows(MixtureState& state, Moves& moves, Workers& workers) {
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
  return lowest_rows(densities, state.n_rows);
}

std::vector<Row> rows_to_watch(MixtureState& state, Moves& moves, Workers& workers) {
  std::vector<Row> rows = outlying_rows(state, moves, workers);
  if (state.family->has_row_weights()) {
    Buffer<float> densities(state.n_rows);
    for (Index row = 0; row < state.n_rows; ++row) {
      densities[row] = static_cast<float>(state.family->log_weight_density(row));
    }
    std::ranges::copy(lowest_rows(densities, state.n_rows), std::back_inserter(rows));
  }
  std::ranges::sort(rows);
  // NOLINTNEXTLINE(modernize-use-ranges): clang 14 cannot build the subrange that it would return.
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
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

void review_tiny_clusters(MixtureState& state, Moves& moves, Workers& workers) {
  constexpr int kPasses = 32;
  constexpr double kTiny = 8;
  if (!OutlierGibbs::serves(*state.family)) return;
  std::vector<Row> rows(state.n_rows);
  std::iota(rows.begin(), rows.end(), 0);
  const double most = std::min(kTiny, 0.01 * static_cast<double>(state.n_rows));
  for (int pass = 0; pass < kPasses; ++pass) {
    std::erase_if(rows, [&](Row row) { return state[state.labels[row]].size() > most; });
    for (const Row row : rows) moves.outliers.visit(state, row, workers);
  }
  state.update_parameters();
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
