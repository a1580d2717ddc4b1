#include <algorithm>
#include <utility>

#include "dimmix/core/buffer.hpp"
#include "dimmix/random/variates.hpp"
#include "franchise/moves.hpp"
#include "franchise/pair_tally.hpp"

namespace dimmix {
namespace {

/// A dish that some of a group's items ordered.
struct Serving {
  Label dish;
  std::int32_t count;
  double share;
};

class DirectPass {
 public:
  explicit DirectPass(FranchiseState& state) : state_(state), law_(state.group_law) {
    servings_.reserve(state.n_tables);
  }

  /// Dishes with parameters cannot be opened one by one, so all that weigh more than a floor are
  /// opened now, and only those take part. That is an exact restriction. Returns false if the
  /// items must stay as they are.
  bool open_weighty_dishes() {
    const Index n_items = std::ssize(state_.labels);
    const double floor = PartitionPrior::smallest_weight(n_items);
    const auto is_light = [&](Label dish) { return state_.weights[dish] <= floor; };
    if (!state_.top.can_list_atoms(std::min<Index>(n_items, 4096))) return false;
    if (std::ranges::any_of(state_.dishes, is_light)) return false;
    floor_ = floor;
    while (state_.rest > floor_) state_.reveal();
    return true;
  }

  void visit(Group& group, bool moves_items) {
    draw_menu(group);
    for (Index item = group.first; moves_items; ++item) {
      item =
          state_.emissions->draw_labels(menu_, item, group.last, state_.labels.data(), state_.rng);
      if (item == group.last) break;
      order_new_dish(static_cast<Row>(item));
    }
    if (law_.is_finite()) {
      for (Index steps = atom_steps(group); steps > 0; --steps) add_or_remove_atom(group);
    }
    for (const Label dish : menu_.offered) {
      const std::int32_t count = std::exchange(menu_.counts[dish], 0);
      if (count > 0) servings_.push_back({dish, count, shares_[dish]});
    }
    std::ranges::fill(shares_, 0);
    state_.work += 100 + 3 * state_.n_dishes();
  }

  /// Whether groups have so many items at each dish that a sum over the pairs costs next to
  /// nothing.
  [[nodiscard]] bool is_dense() const {
    return (state_.emissions->is_collapsed() ? 64 : 8) * servings_.size() < state_.labels.size();
  }

  /// With the tables summed out. Many tables would hold it nearly still.
  void update_concentration() {
    PairTally orders;
    PairTally groups;
    for (const Serving& serving : servings_) orders.add(serving.share, serving.count);
    for (const Group& group : state_.groups) groups.add(group.breadth, group.size());
    law_.update_concentration(
        [&](double value) { return orders.log_rising(value) - groups.log_rising(value); },
        state_.rng);
    state_.work += 300 * (orders.size() + groups.size());
  }

  /// Under the DP, shares do not repeat, and so it is cheaper to draw α given the tables.
  void update_alpha() {
    PairTally groups;
    for (const Group& group : state_.groups) groups.add(1, group.size());
    law_.update_concentration(
        [&](double alpha) { return state_.n_tables * std::log(alpha) - groups.log_rising(alpha); },
        state_.rng);
    state_.work += 300 * groups.size();
  }

  void draw_tables() {
    auto serving = servings_.begin();
    for (Group& group : state_.groups) {
      group.tables.clear();
      for (Index left = group.size(); left > 0; left -= serving++->count) {
        law_.seat(serving->dish, serving->count, serving->share, state_.rng, group.tables);
      }
    }
    state_.work += 3 * static_cast<double>(state_.labels.size());
    state_.count_tables();
  }

 private:
  void make_room() {
    room(menu_.counts, state_.n_slots());
    room(menu_.masses, state_.n_slots());
    room(shares_, state_.n_slots());
  }

  [[nodiscard]] float mass_of(double share) const { return static_cast<float>(share * unit_); }

  void draw_menu(const Group& group) {
    make_room();
    // Past this, counts are lost beside the masses in any precision.
    unit_ = std::min(law_.concentration(), 1e20 / group.breadth);
    for (const Table& table : group.tables) menu_.counts[table.dish] += table.size;
    if (law_.is_finite()) {
      for (const Table& table : group.tables) ++shares_[table.dish];
      draw_free_atoms(group.breadth - static_cast<double>(group.tables.size()));
    } else {
      for (const Label dish : state_.dishes) shares_[dish] = state_.weights[dish];
      new_share_ = state_.rest;
    }
    menu_.new_mass = new_share_ * unit_;
    // Without a branch, which would be a toss-up for each dish.
    menu_.offered.resize(state_.dishes.size());
    Label* next = menu_.offered.data();
    for (const Label dish : state_.dishes) {
      const double share = state_.weights[dish] > floor_ ? shares_[dish] : 0;
      *next = dish;
      next += share > 0;
      menu_.masses[dish] = mass_of(share);
    }
    menu_.offered.resize(next - menu_.offered.data());
  }

  /// Lays the open dishes and then the rest along a line, with signposts at equal steps.
  void lay_out_dishes() {
    ends_.clear();
    double end = 0;
    for (const Label dish : state_.dishes) ends_.push_back(end += state_.weights[dish]);
    length_ = end + state_.rest;
    ends_.push_back(kInfinity);
    signposts_.resize(8 * ends_.size());
    std::int32_t at = 0;
    for (Index post = 0; post < std::ssize(signposts_); ++post) {
      while (ends_[at] < length_ * post / std::ssize(signposts_) * (1 - 1e-12)) ++at;
      signposts_[post] = at;
    }
    state_.work += 40 * state_.n_dishes();
  }

  void draw_free_atoms(double count) {
    const std::vector<Label>& dishes = state_.dishes;
    if (ends_.size() != dishes.size() + 1) lay_out_dishes();
    if (count > 64.0 * static_cast<double>(dishes.size())) {
      new_share_ = binomial_variate(state_.rng, count, state_.rest / length_);
      count = std::max(count - new_share_, 0.0);
      for (Index at = std::ssize(dishes); at-- > 0;) {
        const double taken =
            binomial_variate(state_.rng, count, state_.weights[dishes[at]] / ends_[at]);
        shares_[dishes[at]] += taken;
        count = std::max(count - taken, 0.0);
      }
      state_.work += 1000 * state_.n_dishes();
      return;
    }
    new_share_ = 0;
    for (auto left = static_cast<Index>(count); left > 0; --left) ++share_at(draw_place());
    state_.work += 4 * count;
  }

  /// A place among the open dishes, or just past them for the rest, drawn by weight.
  Index draw_place() {
    const double level = uniform(state_.rng);
    Index at = signposts_[static_cast<Index>(level * std::ssize(signposts_))];
    while (ends_[at] < level * length_) ++at;
    return at;
  }

  double& share_at(Index place) {
    return place < state_.n_dishes() ? shares_[state_.dishes[place]] : new_share_;
  }

  [[nodiscard]] Index atom_steps(const Group& group) const {
    if (state_.is_small()) return 1;
    return std::min<Index>(group.size() / (state_.emissions->is_collapsed() ? 256 : 16), 64);
  }

  /// A large group has items at nearly all its atoms, so its tables would hold its breadth still.
  /// With them summed out, an atom can be drawn by weight and added, or picked and removed.
  void add_or_remove_atom(Group& group) {
    constexpr double kMostAtoms = 1e9;
    if (ends_.size() != state_.dishes.size() + 1) lay_out_dishes();
    const double step = uniform(state_.rng) < 0.5 ? 1 : -1;
    Index place = 0;
    if (step > 0) {
      place = draw_place();
    } else {
      double level = uniform(state_.rng) * group.breadth;
      while (place < state_.n_dishes() && (level -= share_at(place)) >= 0) ++place;
    }
    double& share = share_at(place);
    const Index count = place < state_.n_dishes() ? menu_.counts[state_.dishes[place]] : 0;
    const double breadth = group.breadth + step;
    state_.work += 200;
    if (share + step < (count > 0) || breadth < 1 || std::max(breadth, group.breadth) > kMostAtoms)
      return;
    const double ratio = law_.log_group_factor(breadth, group.size(), 0) -
                         law_.log_group_factor(group.breadth, group.size(), 0) +
                         quick_log_rising(law_.concentration() * (share + step), count) -
                         quick_log_rising(law_.concentration() * share, count);
    if (!accept(state_.rng, ratio)) return;
    share += step;
    group.breadth = breadth;
  }

  void order_new_dish(Row item) {
    const auto [dish, part] = state_.reveal();
    make_room();
    shares_[dish] = law_.is_finite() ? 1 + binomial_variate(state_.rng, new_share_ - 1, part)
                                     : state_.weights[dish];
    new_share_ = law_.is_finite() ? std::max(new_share_ - shares_[dish], 0.0) : state_.rest;
    menu_.new_mass = new_share_ * unit_;
    menu_.offered.push_back(dish);
    menu_.masses[dish] = mass_of(shares_[dish]);
    --menu_.counts[state_.labels[item]];
    ++menu_.counts[dish];
    state_.move({&item, 1}, state_.labels[item], dish);
  }

  FranchiseState& state_;
  GroupLaw& law_;
  Menu menu_;
  std::vector<double> shares_;
  double new_share_ = 0;
  /// The mass of a share of 1.
  double unit_ = 1;
  double floor_ = -1;
  std::vector<double> ends_;
  double length_ = 0;
  std::vector<std::int32_t> signposts_;
  std::vector<Serving> servings_;
};

}  // namespace

void assign_directly(FranchiseState& state, bool moves_items, bool learns) {
  DirectPass pass(state);
  if (moves_items && !state.emissions->is_collapsed()) moves_items = pass.open_weighty_dishes();
  for (Group& group : state.groups) pass.visit(group, moves_items);
  learns = state.group_law.is_learned() && (learns || pass.is_dense());
  const bool sums_out_tables = state.group_law.is_finite() || pass.is_dense() || state.is_small();
  if (learns && sums_out_tables) pass.update_concentration();
  pass.draw_tables();
  if (learns && !state.group_law.is_finite()) pass.update_alpha();
}

}  // namespace dimmix
