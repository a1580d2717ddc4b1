#include "dimmix/mixture/atoms.hpp"

#include <algorithm>

namespace dimmix {

void Atoms::clear() {
  slots.clear();
  weights.clear();
  components.clear();
  retired.clear();
}

void Atoms::add(const MixtureState& state, Label slot, double weight) {
  slots.push_back(slot);
  weights.push_back(weight);
  components.push_back({state[slot].parameters, std::log(weight) - state.baseline});
}

void Atoms::retire(Index atom) {
  retired.push_back(slots[atom]);
  slots.erase(slots.begin() + atom);
  weights.erase(weights.begin() + atom);
  components.erase(components.begin() + atom);
}

bool Atoms::draw(MixtureState& state) {
  state.prior.draw_weights(state.sizes(), state.n_rows, state.rng, drawn_);
  const Index t = state.n_clusters();
  if (std::ranges::min(std::span(drawn_).first(t)) <=
      PartitionPrior::smallest_weight(state.n_rows)) {
    return false;
  }
  clear();
  for (Index atom = 0; atom < std::ssize(drawn_); ++atom) {
    add(state, atom < t ? state.occupied[atom] : state.acquire_from_prior(), drawn_[atom]);
  }
  return true;
}

void Atoms::set_to_clusters(const MixtureState& state) {
  clear();
  for (const Label slot : state.occupied) add(state, slot, state[slot].size() / state.n_rows);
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
