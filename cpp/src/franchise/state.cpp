#include "dimmix/franchise/state.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dimmix/core/buffer.hpp"
#include "dimmix/random/variates.hpp"
#include "franchise/pair_tally.hpp"

namespace dimmix {

FranchiseState::FranchiseState(PartitionPrior top_prior, GroupLaw law,
                               std::span<const Index> starts, std::unique_ptr<Emissions> items,
                               Generator random)
    : top(std::move(top_prior)),
      group_law(std::move(law)),
      emissions(std::move(items)),
      rng(random) {
  for (std::size_t at = 1; at < starts.size(); ++at) {
    if (starts[at] > starts[at - 1]) groups.push_back({starts[at - 1], starts[at]});
  }
  labels.resize(starts.back());
}

Index FranchiseState::group_of(Index item) const {
  return std::ranges::upper_bound(groups, item, {}, &Group::last) - groups.begin();
}

Label FranchiseState::spare() {
  Label slot = 0;
  while (slot < n_dishes() && dishes[slot] == slot) ++slot;
  room(tables_of, slot + 1);
  room(weights, slot + 1);
  emissions->open(slot, rng);
  return slot;
}

void FranchiseState::open(Label slot) {
  dishes.insert(std::ranges::lower_bound(dishes, slot), slot);
}

void FranchiseState::close(Label slot) { std::erase(dishes, slot); }

void FranchiseState::move(Items items, Label from, Label to) {
  if (from == to) return;
  emissions->move(items, from, to);
  for (const Row item : items) labels[item] = to;
}

double FranchiseState::mass_of_others() {
  top.hold_components(true);
  const double mass = std::exp(top.log_open_weight(n_tables + 1, n_dishes()));
  top.hold_components(false);
  return mass;
}

void FranchiseState::draw_weights() {
  const double others = mass_of_others();
  rest = others > 0 ? std::exp(log_gamma_variate(rng, others)) : 0;
  double total = rest;
  weights.assign(n_slots(), 0);
  for (const Label dish : dishes) {
    total += weights[dish] = gamma_variate(rng, tables_of[dish] + top.join_offset());
  }
  for (double& weight : weights) weight /= total;
  rest /= total;
  work += 20 * n_dishes();
}

std::pair<Label, double> FranchiseState::reveal() {
  const double offset = top.join_offset();
  const double others = mass_of_others() - offset;
  const auto [log_part, log_left] =
      others > offset / 2 ? log_beta_variate(rng, 1 + offset, others) : std::pair(0.0, -kInfinity);
  const Label slot = spare();
  open(slot);
  weights[slot] = rest * std::exp(log_part);
  rest *= std::exp(log_left);
  work += 200;
  return {slot, std::exp(log_part)};
}

double FranchiseState::new_dish_weight() {
  note_lookup(n_tables + 1, n_dishes());
  // The first table opens a dish for certain.
  return n_tables == 0 ? 1 : std::exp(top.log_open_weight(n_tables + 1, n_dishes()));
}

void FranchiseState::note_lookup(Index n, Index t) {
  if (lookups) lookups->insert(lookups->end(), {n, t});
}

void FranchiseState::count_tables() {
  std::ranges::fill(tables_of, 0);
  n_tables = 0;
  for (const Group& group : groups) {
    for (const Table& table : group.tables) ++tables_of[table.dish];
    n_tables += std::ssize(group.tables);
  }
  std::erase_if(dishes, [&](Label dish) { return tables_of[dish] == 0; });
  work += n_tables;
}

std::vector<Index> FranchiseState::table_counts() const {
  std::vector<Index> counts;
  counts.reserve(dishes.size());
  for (const Label dish : dishes) counts.push_back(tables_of[dish]);
  return counts;
}

void FranchiseState::update_top() {
  note_lookup(n_tables, n_dishes());
  top.update(table_counts(), n_tables, rng);
  work += 1000;
}

void FranchiseState::restart() {
  std::vector<std::int32_t> counts(std::ranges::max(labels) + 1);
  std::vector<Label> numbers(counts.size(), -1);
  Label n_used = 0;
  for (Group& group : groups) {
    const auto own = std::span(labels).subspan(group.first, group.size());
    std::vector<Label> used;
    for (const Label label : own) {
      if (counts[label]++ == 0) used.push_back(label);
    }
    std::ranges::stable_sort(used, std::greater(), [&](Label label) { return counts[label]; });
    for (; static_cast<double>(used.size()) > group_law.most_tables(); used.pop_back()) {
      counts[used.front()] += std::exchange(counts[used.back()], 0);
    }
    group.tables.clear();
    for (const Label label : used) {
      if (numbers[label] < 0) numbers[label] = n_used++;
      group.tables.push_back({numbers[label], counts[label]});
    }
    for (Label& label : own) label = numbers[counts[label] > 0 ? label : used.front()];
    for (const Label label : used) counts[label] = 0;
    group.breadth = group_law.first_breadth(std::ssize(used), rng);
  }
  dishes.resize(n_used);
  std::iota(dishes.begin(), dishes.end(), 0);
  tables_of.resize(n_used);
  count_tables();
  emissions->assign(labels, n_used, rng);
  top.make_room(n_used);
  update_top();
  work += 5 * static_cast<double>(labels.size());
}

double FranchiseState::log_joint() {
  note_lookup(n_tables, n_dishes());
  double sum = top.log_prob(table_counts(), n_tables) + group_law.log_hyperprior();
  PairTally sizes;
  for (const Group& group : groups) {
    sum += group_law.log_group_factor(group.breadth, group.size(), std::ssize(group.tables));
    for (const Table& table : group.tables) sizes.add(1, table.size);
  }
  return sum + emissions->log_joint(dishes) +
         sizes.sum([&](double /*share*/, Index size) { return group_law.log_table_factor(size); });
}

void FranchiseState::archive(Archive& archive) {
  std::vector<std::int32_t> tables;
  std::vector<double> breadths;
  for (const Group& group : groups) {
    for (const Table& table : group.tables) tables.insert(tables.end(), {table.dish, table.size});
    breadths.push_back(group.breadth);
  }
  archive.field("generator", rng);
  archive.field("labels", labels);
  archive.field("tables", tables);
  archive.finite("breadths", breadths);
  archive.amount("work", work);
  if (lookups) archive.field("lookups", *lookups);
  group_law.archive(archive);
  if (archive.is_restoring()) restore_tables(tables, breadths);
  top.archive(archive, n_dishes());
  emissions->archive(archive, labels, dishes, n_slots());
}

void FranchiseState::restore_tables(std::span<const std::int32_t> fields, ConstValues breadths) {
  Archive::check(std::ssize(labels) == emissions->n_items(), "labels");
  const auto [lowest, highest] = std::ranges::minmax(labels);
  Archive::check(lowest >= 0 && highest < emissions->most_dishes(), "labels");
  std::vector<Index> unseated(highest + 1);
  for (Group& group : groups) {
    for (Index item = group.first; item < group.last; ++item) ++unseated[labels[item]];
    group.tables.clear();
    for (Index left = group.size(); left > 0; fields = fields.subspan(2)) {
      Archive::check(fields.size() >= 2 && fields[0] >= 0 && fields[0] <= highest &&
                         fields[1] > 0 && fields[1] <= unseated[fields[0]],
                     "tables");
      group.tables.push_back({fields[0], fields[1]});
      unseated[fields[0]] -= fields[1];
      left -= fields[1];
    }
    group.breadth = breadths[&group - groups.data()];
    Archive::check(group_law.allows(group.breadth, std::ssize(group.tables)), "breadths");
  }
  Archive::check(fields.empty(), "tables");
  tables_of.resize(highest + 1);
  dishes.resize(highest + 1);
  std::iota(dishes.begin(), dishes.end(), 0);
  const double restored_work = work;
  count_tables();
  work = restored_work;
}

}  // namespace dimmix
