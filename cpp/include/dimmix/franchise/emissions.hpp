#pragma once

#include <array>
#include <memory>
#include <vector>

#include "dimmix/chain/archive.hpp"
#include "dimmix/chain/draws.hpp"
#include "dimmix/core/types.hpp"
#include "dimmix/random/generator.hpp"

namespace dimmix {

using Items = std::span<const Row>;

/// What one group can order, with its tables summed out: an item takes dish k with prior weight
/// `counts[k] + masses[k]`. Those arrays are indexed by dish, and are 0 for dishes not on offer.
struct Menu {
  std::vector<Label> offered;
  std::vector<std::int32_t> counts;
  std::vector<float> masses;
  /// Of all the dishes that are not open.
  double new_mass = 0;
};

/// The items of a franchise and what its dishes emit: words from topics, or rows from a family.
/// Items are numbered group by group. A dish is a slot, which a later dish may use again.
class Emissions {
 public:
  virtual ~Emissions() = default;
  /// Copies share the data.
  [[nodiscard]] virtual std::unique_ptr<Emissions> clone() const = 0;
  [[nodiscard]] virtual Index n_items() const = 0;

  /// Whether the dishes' parameters are summed out, which makes all empty dishes alike.
  [[nodiscard]] virtual bool is_collapsed() const = 0;
  /// The most dishes that there is room for.
  [[nodiscard]] virtual Index most_dishes() const = 0;

  /// Labels to start from, below `most` and with none unused.
  virtual std::vector<Label> first_labels(Index most, Index chain, Generator& rng) = 0;
  /// Starts again from these labels.
  virtual void assign(std::span<const Label> labels, Index n_slots, Generator& rng) = 0;
  /// Makes a slot ready to be an empty dish, with parameters from the prior.
  virtual void open(Label dish, Generator& rng) = 0;
  virtual void move(Items items, Label from, Label to) = 0;

  /// Draws the labels of the items from `first` to `last`, and keeps the menu's counts. If it is
  /// collapsed, it stops at an item that wants a new dish and returns that item, or else `last`.
  virtual Index draw_labels(Menu& menu, Index first, Index last, Label* labels, Generator& rng) = 0;

  /// The joint likelihood of some items of dish `own` under each of `dishes`, as if they had been
  /// taken out, up to a common factor.
  virtual void score(Items items, Label own, std::span<const Label> dishes, Values out) = 0;

  /// Draws all that the emissions own, given the labels. Topics do so only if `learns`.
  virtual void update(std::span<const Label> labels, std::span<const Label> dishes, bool learns,
                      Generator& rng) = 0;

  // A division deals items to two sides, one after another. The first two go to sides 0 and 1.

  virtual void begin_division(Items items) = 0;
  /// In proportion to how well each side, as dealt so far, explains the next item.
  virtual std::array<double, 2> guess_next(Generator& rng) = 0;
  virtual void deal_next(Label side) = 0;
  /// Ends the division, and returns the log evidence of the sides over that of the whole. The items
  /// are now in these dishes, which are the same if they are undivided.
  virtual double weigh_division(std::array<Label, 2> dishes, Generator& rng) = 0;
  /// Takes up the parameters that the division proposed, for two dishes or for one named twice.
  virtual void adopt_division(std::array<Label, 2> /*dishes*/) {}

  /// Of the data and all that the emissions own, given the labels.
  virtual double log_joint(std::span<const Label> dishes) = 0;
  virtual void add_traces(std::vector<Trace>& traces) const = 0;
  virtual void observe(Values out) const = 0;
  virtual void describe(std::span<const Label> dishes, Snapshot& snapshot) const = 0;
  [[nodiscard]] virtual Index stored_size() const = 0;
  /// The labels have been checked against `n_slots` and `dishes`.
  virtual void archive(Archive& archive, std::span<const Label> labels,
                       std::span<const Label> dishes, Index n_slots) = 0;

  /// Nominal nanoseconds since they were last collected.
  double work = 0;
};

}  // namespace dimmix
