// Splits and merges of dishes, item by item, by sequential allocation (after Dahl 2003).
//
// The tables of the dishes at stake are summed out. A split cuts the dish's weight in two, and with
// it each group's share, so the ratio has no factor from the other dishes.
#include <algorithm>

#include "dimmix/core/buffer.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/random/variates.hpp"
#include "franchise/division.hpp"
#include "franchise/moves.hpp"

namespace dimmix {
namespace {

// A group's ways to cut its share are summed one by one.
constexpr double kMostAtoms = 4096;
constexpr Index kMostComponents = 1'000'000;

}  // namespace

Division::Division(FranchiseState& state, std::array<Label, 2> dishes)
    : state_(state),
      dishes_(dishes),
      weight_(state.weights[dishes[0]] + (is_split() ? state.weights[dishes[1]] : 0)) {
  const auto is_at_stake = [=](Label dish) { return dish == dishes[0] || dish == dishes[1]; };
  std::vector<Row> found;
  for (const Group& group : state.groups) {
    double share = 0;
    for (const Table& table : group.tables) share += is_at_stake(table.dish);
    if (share == 0) continue;
    const double free_atoms = group.breadth - static_cast<double>(group.tables.size());
    share = state.group_law.is_finite() ? share + binomial_variate(state.rng, free_atoms, weight_)
                                        : weight_;
    Row* next = room(found, group.size() + 1);
    for (Index item = group.first; item < group.last; ++item) {
      *next = static_cast<Row>(item);
      next += is_at_stake(state.labels[item]);
    }
    for (const Row item : std::span(found.data(), next)) {
      members.push_back(
          {item, static_cast<std::int32_t>(parties.size()), state.labels[item] != dishes[0]});
    }
    parties.push_back({&group - state.groups.data(), share, {}});
    state.work += 200 + group.size();
  }
  state.work += state.n_tables;
}

double Division::weigh(std::array<Row, 2> anchors, bool draws) {
  const double extra = is_split() ? -1 : 0;
  const auto is_vast = [](const Party& party) { return party.share > kMostAtoms; };
  if (std::ranges::any_of(parties, is_vast) || !state_.top.can_list_atoms(kMostComponents, extra)) {
    return std::nan("");
  }
  for (const Label side : {0, 1}) {
    std::swap(members[side], *std::ranges::find(members, anchors[side], &Member::item));
    members[side].side = side;
  }
  shuffle(state_.rng, std::span(members).subspan(2));

  std::array<double, 2> tables{1, 1};
  double log_proposal = deal(draws, tables);
  // The part is proposed more widely than if the tables were known.
  const double first = (tables[0] + 1) / 2;
  const double second = (tables[1] + 1) / 2;
  part_ = is_split() ? state_.weights[dishes_[0]] / weight_
                     : std::exp(log_beta_variate(state_.rng, first, second).first);
  // This ends the division, so it comes before any refusal.
  const double evidence = state_.emissions->weigh_division(dishes_, state_.rng);
  if (!(part_ > 0 && part_ < 1)) return std::nan("");
  log_proposal +=
      (first - 1) * std::log(part_) + (second - 1) * std::log1p(-part_) - log_beta(first, second);

  double ratio = state_.top.log_cut_ratio(extra, weight_ * part_, weight_ * (1 - part_), {}) +
                 std::log(weight_) + evidence;
  for (const Party& party : parties) ratio += log_sides(party);
  state_.work += 1000 + 25 * static_cast<double>(members.size());
  return ratio - log_proposal;
}

double Division::deal(bool draws, std::array<double, 2>& tables) {
  order_.clear();
  for (const Member& member : members) order_.push_back(member.item);
  for (Party& party : parties) party.counts = {};
  Emissions& emissions = *state_.emissions;
  emissions.begin_division(order_);
  LogProduct proposal;
  for (Member& member : members) {
    Party& party = parties[member.party];
    if (&member >= members.data() + 2) {
      const double unit = state_.group_law.concentration() * party.share / (tables[0] + tables[1]);
      const std::array priors{party.counts[0] + unit * tables[0],
                              party.counts[1] + unit * tables[1]};
      std::array chances = emissions.guess_next(state_.rng);
      for (const Label side : {0, 1}) chances[side] *= priors[side];
      const double total = chances[0] + chances[1];
      if (draws) member.side = uniform(state_.rng) * total >= chances[0];
      proposal.multiply(chances[member.side] / total);
      tables[member.side] += unit * tables[member.side] / priors[member.side];
    }
    ++party.counts[member.side];
    emissions.deal_next(member.side);
  }
  return proposal.log();
}

double Division::log_sides(const Party& party) {
  const double concentration = state_.group_law.concentration();
  const auto log_orders = [&](double share, Index count) {
    if (count == 0) return 0.0;
    return share > 0 ? quick_log_rising(concentration * share, count) : -kInfinity;
  };
  const auto [share, counts] = std::pair(party.share, party.counts);
  const double undivided = log_orders(share, counts[0] + counts[1]);
  state_.work += 100 * (1 + share);
  if (!state_.group_law.is_finite()) {
    return log_orders(share * part_, counts[0]) + log_orders(share * (1 - part_), counts[1]) -
           undivided;
  }
  terms_.clear();
  double log_binomial = share * std::log1p(-part_);
  for (Index atoms = 0; atoms <= static_cast<Index>(share); ++atoms) {
    terms_.push_back(log_binomial + log_orders(atoms, counts[0]) +
                     log_orders(share - atoms, counts[1]));
    log_binomial += std::log((share - atoms) / (atoms + 1) * part_ / (1 - part_));
  }
  return log_sum(terms_) - undivided;
}

void Division::carry_out() {
  const Label kept = dishes_[0];
  const Label other = is_split() ? dishes_[1] : state_.spare();
  order_.clear();
  for (const Member& member : members) {
    if (member.side == 1) order_.push_back(member.item);
  }
  state_.move(order_, dishes_[1], is_split() ? kept : other);
  state_.emissions->adopt_division({kept, is_split() ? kept : other});
  state_.top.add_atoms(is_split() ? -1 : 1);
  state_.weights[kept] = is_split() ? weight_ : weight_ * part_;
  state_.weights[other] = is_split() ? 0 : weight_ * (1 - part_);
  if (!is_split()) state_.open(other);

  GroupLaw& law = state_.group_law;
  for (const Party& party : parties) {
    std::vector<Table>& tables = state_.groups[party.group].tables;
    std::erase_if(tables, [&](Table table) { return table.dish == kept || table.dish == other; });
    const auto [first, second] = party.counts;
    if (is_split()) {
      law.seat(kept, first + second, party.share, state_.rng, tables);
      continue;
    }
    log_sides(party);
    const double share =
        law.is_finite() ? categorical_from_logs(state_.rng, terms_) : weight_ * part_;
    if (first > 0) law.seat(kept, first, share, state_.rng, tables);
    if (second > 0) law.seat(other, second, party.share - share, state_.rng, tables);
  }
  state_.count_tables();
}

void split_or_merge(FranchiseState& state) {
  const Index n_items = std::ssize(state.labels);
  if (n_items < 2) return;
  const Index first = uniform_index(state.rng, n_items);
  const Index second = (first + 1 + uniform_index(state.rng, n_items - 1)) % n_items;
  const bool splits = state.labels[first] == state.labels[second];
  Division division(state, {state.labels[first], state.labels[second]});
  const double ratio = division.weigh({static_cast<Row>(first), static_cast<Row>(second)}, splits);
  if (accept(state.rng, splits ? ratio : -ratio)) division.carry_out();
}

}  // namespace dimmix
