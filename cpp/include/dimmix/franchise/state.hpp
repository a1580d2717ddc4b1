#pragma once

#include <utility>

#include "dimmix/core/cloned.hpp"
#include "dimmix/franchise/emissions.hpp"
#include "dimmix/franchise/group_law.hpp"
#include "dimmix/mixture/partition_prior.hpp"

namespace dimmix {

struct Group {
  Index first;
  Index last;
  /// See GroupLaw.
  double breadth = 1;
  /// Which of a dish's items sit at which of its tables is uniform, so it is not kept.
  std::vector<Table> tables = {};

  [[nodiscard]] Index size() const { return last - first; }
};

/// Everything that the moves of a franchise read and write.
struct FranchiseState {
  static constexpr Index kFewItems = 64;

  /// Group j holds the items from `starts[j]` to `starts[j + 1]`. Empty groups are dropped.
  FranchiseState(PartitionPrior top_prior, GroupLaw law, std::span<const Index> starts,
                 std::unique_ptr<Emissions> items, Generator random);

  PartitionPrior top;
  GroupLaw group_law;
  Cloned<Emissions> emissions;
  Generator rng;
  std::vector<Group> groups;
  /// Each item's dish.
  std::vector<Label> labels;
  /// The open dishes, in rising order. Between sweeps each has a table.
  std::vector<Label> dishes;
  /// By slot.
  std::vector<Index> tables_of;
  Index n_tables = 0;
  double work = 0;

  /// The dishes' overall weights by slot, and that of all the others. They are drawn afresh in each
  /// sweep, and while they are in use so is the number of components.
  std::vector<double> weights;
  double rest = 0;

  /// Every (N, t) at which v_N(t) was needed, if they are to be kept.
  std::optional<std::vector<Index>> lookups;

  [[nodiscard]] Index n_dishes() const { return std::ssize(dishes); }
  /// A sweep of so few items makes every move in full.
  [[nodiscard]] bool is_small() const { return std::ssize(labels) <= kFewItems; }
  [[nodiscard]] Index n_slots() const { return std::ssize(tables_of); }
  [[nodiscard]] Index group_of(Index item) const;
  /// Of the open dishes.
  [[nodiscard]] std::vector<Index> table_counts() const;

  /// The lowest slot that is not open, made ready to be a dish.
  Label spare();
  void open(Label slot);
  void close(Label slot);
  void move(Items items, Label from, Label to);

  void draw_weights();
  /// Opens one of the other dishes, chosen by weight. Returns it and its part of their weight.
  std::pair<Label, double> reveal();
  /// The weight with which one more table opens a dish.
  double new_dish_weight();

  /// Sums `tables_of` and `n_tables` from the groups, and closes the dishes that have none.
  void count_tables();
  /// Draws the number of components and the top concentration.
  void update_top();
  /// Starts again from `labels`, which it renumbers, with a table for each dish of each group.
  /// Where the law allows a group fewer, its smallest dishes join its largest.
  void restart();

  /// Of the data, the partitions at both levels, the breadths and what is learned.
  double log_joint();
  void archive(Archive& archive);

 private:
  /// The Dirichlet parameter of all the dishes that are not open, given the number of components.
  double mass_of_others();
  void note_lookup(Index n, Index t);
  void restore_tables(std::span<const std::int32_t> fields, ConstValues breadths);
};

}  // namespace dimmix
