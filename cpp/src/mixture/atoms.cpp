#include "dimmix/mixture/atoms.hpp"

#include <algorithm>

namespace dimmix {

bool Atoms::draw(MixtureState& state) {
  state.prior.draw_weights(state.sizes(), state.n_rows, state.rng, weights);
  const auto clusters = std::span(weights).first(state.occupied.size());
  if (std::ranges::min(clusters) <= PartitionPrior::smallest_weight(state.n_rows)) return false;
  slots = state.occupied;
  while (slots.size() < weights.size()) slots.push_back(state.acquire_from_prior());
  retired.clear();
  return true;
}

void Atoms::set_to_clusters(const MixtureState& state) {
  slots = state.occupied;
  weights.clear();
  for (const Label slot : slots) weights.push_back(state[slot].size() / state.n_rows);
  retired.clear();
}

void log_mixture_density(MixtureState& state, std::span<const Component> components, Index first,
                         Index last, float* out, Workers& workers) {
  const double cost = row_cost(state, std::ssize(components));
  const RowTasks tasks(last - first, cost);
  workers.run(tasks.size(), [&](Index task, Scratch& scratch) {
    score_rows(*state.family, components, first + tasks.first(task), first + tasks.last(task),
               scratch, [&](Index row, const kernels::Scores& scores) {
                 state.kernels->log_sum(scores, out + row);
               });
  });
  state.work += cost * static_cast<double>(last - first);
}

}  // namespace dimmix
