#pragma once

#include "dimmix/franchise/state.hpp"

namespace dimmix {

/// The items of two dishes, or of one named twice, and how they are or might be divided.
class Division {
 public:
  Division(FranchiseState& state, std::array<Label, 2> dishes);

  /// An item, the place of its group in `parties`, and its side.
  struct Member {
    Row item;
    std::int32_t party;
    Label side;
  };
  /// A group that has some of the items.
  struct Party {
    Index group;
    double share;
    std::array<Index, 2> counts;
  };

  std::vector<Member> members;
  std::vector<Party> parties;

  /// Deals the items in a random order that begins with the two anchors. It draws their sides if
  /// `draws`, and otherwise follows those that they have. Returns the log of the ratio by which the
  /// divided state is accepted over the undivided one, or NaN if neither may be.
  double weigh(std::array<Row, 2> anchors, bool draws);

  /// Splits the one dish as weighed, or merges the two.
  void carry_out();

 private:
  [[nodiscard]] bool is_split() const { return dishes_[0] != dishes_[1]; }
  double deal(bool draws, std::array<double, 2>& tables);
  /// The log probability of a party's sides. Under MF it leaves that of each share of side 0, and
  /// the sides, in `terms_`.
  double log_sides(const Party& party);

  FranchiseState& state_;
  std::array<Label, 2> dishes_;
  double weight_;
  /// Side 0's part of the weight.
  double part_ = 0;
  std::vector<Row> order_;
  std::vector<double> terms_;
};

}  // namespace dimmix
