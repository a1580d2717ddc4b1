// The move that redraws a family's latent values.
#include <algorithm>
#include <cmath>

#include "dimmix/mixture/state.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {

void MixtureState::update_latents(Workers& workers) {
  const double row_cost = 20 * costs.row;
  components_.clear();
  for (const Cluster& cluster : slots_) components_.push_back({cluster.parameters});
  relabel_incomplete_rows(workers.scratch());
  family->update_latent_law({0, n_rows}, labels.data(), components_, rng);
  const RowTasks tasks(n_rows, row_cost);
  const std::uint64_t key = rng();
  workers.run(tasks.size(), [&](Index task, Scratch& /*scratch*/) {
    Generator random(key, task);
    family->redraw_latents({tasks.first(task), tasks.last(task) - tasks.first(task)}, labels.data(),
                           components_, random);
  });
  work += row_cost * static_cast<double>(n_rows);
  recount(workers);
}

// An imputed cell fits the row's present cluster, and so would hold the row there.
void MixtureState::relabel_incomplete_rows(Scratch& scratch) {
  std::vector<Component> clusters;
  std::vector<double> weights;
  std::vector<Index> position_of(slots_.size());
  for (const Label slot : occupied) {
    position_of[slot] = std::ssize(clusters);
    clusters.push_back({slots_[slot].parameters, -baseline});
    weights.push_back(slots_[slot].size());
  }
  const double offset = prior.join_offset();
  float* scores = scratch.get<float>(n_clusters() * kernels::kGroup);
  std::vector<double> chances(clusters.size());
  for (Index row = 0; row < n_rows; ++row) {
    if (!family->is_incomplete(row) || weights[position_of[labels[row]]] == 1) continue;
    --weights[position_of[labels[row]]];
    family->log_observed_density(clusters, {row, 1}, scores, kernels::kGroup, scratch.inner());
    for (Index at = 0; at < n_clusters(); ++at) chances[at] = scores[at * kernels::kGroup];
    const double top = std::ranges::max(chances);
    for (Index at = 0; at < n_clusters(); ++at) {
      chances[at] = (weights[at] + offset) * std::exp(chances[at] - top);
    }
    const Index chosen = categorical(rng, chances);
    ++weights[chosen];
    labels[row] = occupied[chosen];
    work += static_cast<double>(n_clusters()) * (30 + 8 * costs.row);
  }
}

}  // namespace dimmix
