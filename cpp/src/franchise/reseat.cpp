#include <algorithm>
#include <numeric>
#include <utility>

#include "dimmix/core/buffer.hpp"
#include "dimmix/random/variates.hpp"
#include "franchise/moves.hpp"

namespace dimmix {
namespace {

/// One group, with each item at a table.
class Restaurant {
 public:
  Restaurant(FranchiseState& state, Group& group)
      : state_(state), group_(group), tables_(group.tables), seats_(group.size()) {
    std::vector<std::vector<std::int32_t>> chairs(state.n_slots());
    for (std::int32_t table = 0; table < std::ssize(tables_); ++table) {
      auto& own = chairs[tables_[table].dish];
      own.insert(own.end(), tables_[table].size, table);
    }
    for (Index at = 0; at < group.size(); ++at) {
      auto& own = chairs[state.labels[group.first + at]];
      seats_[at] = std::exchange(own[uniform_index(state.rng, std::ssize(own))], own.back());
      own.pop_back();
    }
    state.work += 500 + 10 * group.size();
  }

  void move_item(Index at) {
    const auto item = static_cast<Row>(group_.first + at);
    const Label own = state_.labels[item];
    if (--tables_[seats_[at]].size == 0) count_table(own, -1);
    const double all_dishes = weigh_dishes({&item, 1}, own);

    // A new table takes a dish with probability (m + γ₀) v_{N+1}(t) / v_N(t), and by the recurrence
    // for v that ratio is one over the sum of the dishes' prior weights.
    choices_.clear();
    Index n_tables = 0;
    for (const auto [dish, size] : tables_) {
      n_tables += size > 0;
      choices_.push_back(size > 0 ? (size + state_.group_law.join_offset()) * by_slot_[dish] : 0);
    }
    choices_.push_back(state_.group_law.open_weight(group_.breadth, n_tables) *
                       std::reduce(weights_.begin(), weights_.end()) / all_dishes);
    Index table = categorical(state_.rng, choices_);
    if (table == std::ssize(tables_)) {
      table = std::ranges::find(tables_, 0, &Table::size) - tables_.begin();
      room(tables_, table + 1)[table] = {choose_dish(), 0};
    }
    ++tables_[table].size;
    seats_[at] = static_cast<std::int32_t>(table);
    state_.move({&item, 1}, own, tables_[table].dish);
    state_.work += 3 * std::ssize(tables_);
  }

  /// In the order of their first items, which does not depend on their dishes.
  void move_tables() {
    std::vector<std::vector<Row>> guests(tables_.size());
    std::vector<Index> order;
    for (Index at = 0; at < group_.size(); ++at) {
      if (guests[seats_[at]].empty()) order.push_back(seats_[at]);
      guests[seats_[at]].push_back(static_cast<Row>(group_.first + at));
    }
    for (const Index table : order) {
      const Label own = tables_[table].dish;
      count_table(own, -1);
      weigh_dishes(guests[table], own);
      tables_[table].dish = choose_dish();
      state_.move(guests[table], own, tables_[table].dish);
    }
  }

  void clear_empty_tables() {
    std::erase_if(tables_, [](Table table) { return table.size == 0; });
  }

 private:
  void count_table(Label dish, Index change) {
    if (state_.tables_of[dish] == 0) state_.open(dish);
    state_.tables_of[dish] += change;
    state_.n_tables += change;
    if (state_.tables_of[dish] == 0) state_.close(dish);
  }

  /// Sets each dish's posterior weight for a new table of these items, and returns the sum of the
  /// prior weights. A dish that they have just emptied stands for the new one (Neal 2000,
  /// algorithm 8).
  double weigh_dishes(Items items, Label own) {
    const double new_weight = state_.new_dish_weight();
    candidates_ = state_.dishes;
    if (new_weight > 0) candidates_.push_back(state_.tables_of[own] == 0 ? own : state_.spare());
    weights_.resize(candidates_.size());
    state_.emissions->score(items, own, candidates_, weights_);
    room(by_slot_, state_.n_slots());
    double sum = 0;
    for (Index at = 0; at < std::ssize(candidates_); ++at) {
      const Label dish = candidates_[at];
      const double prior =
          at < state_.n_dishes() ? state_.tables_of[dish] + state_.top.join_offset() : new_weight;
      by_slot_[dish] = weights_[at];
      weights_[at] *= prior;
      sum += prior;
    }
    state_.work += 100 + 4 * state_.n_dishes();
    return sum;
  }

  Label choose_dish() {
    const Label dish = candidates_[categorical(state_.rng, weights_)];
    count_table(dish, 1);
    return dish;
  }

  FranchiseState& state_;
  Group& group_;
  std::vector<Table>& tables_;
  std::vector<std::int32_t> seats_;
  std::vector<Label> candidates_;
  std::vector<double> weights_;
  std::vector<double> by_slot_;
  std::vector<double> choices_;
};

}  // namespace

void reseat(FranchiseState& state, Group& group, Index n_items, bool moves_tables) {
  Restaurant restaurant(state, group);
  const Index first = uniform_index(state.rng, group.size());
  for (Index step = 0; step < std::min(n_items, group.size()); ++step) {
    restaurant.move_item((first + step) % group.size());
  }
  if (moves_tables) restaurant.move_tables();
  restaurant.clear_empty_tables();
}

}  // namespace dimmix
