#include "dimmix/mixture/label_draw.hpp"

#include <utility>

#include "mixture/tally.hpp"

namespace dimmix {
namespace {

// Ties keep their order.
void sort_by_weight(ConstValues weights, std::vector<Index>& order) {
  // So few are ranked sooner by counting, which has no branch to mispredict.
  constexpr Index kFew = 24;
  const Index count = std::ssize(weights);
  order.resize(count);
  if (count > kFew) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index atom) { return std::pair(weights[atom], atom); });
    return;
  }
  for (Index atom = 0; atom < count; ++atom) {
    Index rank = 0;
    for (Index other = 0; other < count; ++other) {
      rank +=
          (weights[other] < weights[atom]) + ((weights[other] == weights[atom]) & (other < atom));
    }
    order[rank] = atom;
  }
}

}  // namespace

void LabelDraw::run(MixtureState& state, const Atoms& atoms, bool afresh, Workers& workers) {
  // Light atoms go first, where single precision resolves their small probabilities.
  sort_by_weight(atoms.weights, order_);
  components_.clear();
  names_.clear();
  for (const Index atom : order_) {
    components_.push_back(atoms.components[atom]);
    names_.push_back(atoms.slots[atom]);
  }

  const double cost = 0.3 + row_cost(state, atoms.size());
  const RowTasks tasks(state.n_rows, cost,
                       most_tally_tasks(2 * atoms.size(), state.family->statistics_size()));
  Moves* moves = room(moves_, tasks.size());
  const std::uint64_t key = state.rng();
  workers.run(tasks.size(), [&](Index task, Scratch& scratch) {
    draw(state, tasks.first(task), tasks.last(task), key, moves[task], scratch);
  });
  Index n_moved = 0;
  for (Index task = 0; task < tasks.size(); ++task) n_moved += moves[task].count;
  state.work += 200 + cost * static_cast<double>(state.n_rows);

  const bool few_moved = 3 * n_moved + 8 * atoms.size() < state.n_rows;
  if (afresh || !few_moved || !apply_moves(state, tasks.size(), workers)) state.recount(workers);

  if (afresh) moves_.clear();  // Most rows have moved, and their lists are long.

  state.occupied.clear();
  for (const Label slot : atoms.slots) {
    state[slot].size() > 0 ? state.occupied.push_back(slot) : state.release(slot);
  }
  for (const Label slot : atoms.retired) state.release(slot);
}

void LabelDraw::draw(MixtureState& state, Index first, Index last, std::uint64_t key, Moves& moves,
                     Scratch& scratch) const {
  const kernels::Table& kernels = *state.kernels;
  Index count = 0;
  const auto draw_block = [&](Index row, const kernels::Scores& scores) {
    const Index length = padded(scores.n_rows, 2 * kernels::kGroup);
    float* uniforms = scratch.get<float, 1>(length + 2 * kernels::kGroup * scores.n_components);
    Label* drawn = scratch.get<Label>(length);
    Label* labels = &state.labels[row];
    kernels.uniforms(key, row, scores.n_rows, uniforms);
    kernels.draw_labels(scores, uniforms, names_.data(), uniforms + length, drawn);
    Row* rows = room(moves.rows, count + length);
    Label* origins = room(moves.origins, count + length);
    const Index end = count + kernels.differences(labels, drawn, scores.n_rows, rows + count);
    for (; count < end; ++count) {
      origins[count] = std::exchange(labels[rows[count]], drawn[rows[count]]);
      rows[count] += static_cast<Row>(row);
    }
  };
  score_rows(*state.family, components_, first, last, scratch, draw_block);
  moves.count = count;
}

bool LabelDraw::apply_moves(MixtureState& state, Index n_tasks, Workers& workers) {
  const Family& family = *state.family;
  const Index n_slots = state.n_slots();
  const Index size = family.statistics_size();
  const Tally arrivals(room(partial_statistics_, 2 * n_tasks * n_slots * size), n_slots, size);
  const Tally departures = arrivals.of_task(n_tasks);
  workers.run(n_tasks, [&](Index task, Scratch& scratch) {
    const Moves& moves = moves_[task];
    const auto row_at = [&](Index at) { return moves.rows[at]; };
    const auto target_at = [&](Index at) { return state.labels[moves.rows[at]]; };
    const auto origin_at = [&](Index at) { return moves.origins[at]; };
    arrivals.of_task(task).fill(family, moves.count, row_at, target_at, scratch);
    departures.of_task(task).fill(family, moves.count, row_at, origin_at, scratch);
  });
  for (Index task = 0; task < n_tasks; ++task) {
    state.work += 2 * state.costs.row * static_cast<double>(moves_[task].count);
  }
  for (Label slot = 0; slot < n_slots; ++slot) {
    const Values statistics = state[slot].statistics;
    for (Index task = 0; task < n_tasks; ++task) {
      const Values part = departures.of_task(task)[slot];
      if (part[0] == 0) continue;
      if (part[0] == statistics[0]) {
        std::ranges::fill(statistics, 0);
      } else if (!family.subtract(part, statistics)) {
        return false;
      }
    }
    arrivals.add_tasks(family, n_tasks, slot, statistics);
  }
  return true;
}

}  // namespace dimmix
