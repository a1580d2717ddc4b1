#pragma once

#include <optional>
#include <vector>

#include "dimmix/franchise/concentration.hpp"
#include "dimmix/process/partition_law.hpp"

namespace dimmix {

/// Some of one group's items, which share an atom of its measure and so a dish.
struct Table {
  Label dish;
  std::int32_t size;
};

/// The law that parts each group into tables, with its concentration c.
///
/// With the tables summed out, a group's weights on the dishes are Dirichlet(c × shares). Under MF
/// a dish's share is the number of the group's S atoms that equal it, and the shares sum to S, the
/// group's breadth. Under the DP the share is the dish's overall weight, and the breadth is 1.
class GroupLaw {
 public:
  /// The law's concentration is the starting value, if it is to be learned.
  explicit GroupLaw(PartitionLaw law, std::optional<GammaPrior> concentration = {});

  [[nodiscard]] bool is_finite() const { return law_.count_prior() != nullptr; }
  [[nodiscard]] bool is_learned() const { return concentration_.is_learned(); }
  [[nodiscard]] double concentration() const { return law_.concentration(); }
  [[nodiscard]] double join_offset() const { return law_.join_offset(); }
  [[nodiscard]] double most_tables() const;
  /// The weight of a new table beside `n_tables`.
  [[nodiscard]] double open_weight(double breadth, Index n_tables) const {
    return concentration() * (is_finite() ? breadth - static_cast<double>(n_tables) : 1);
  }

  /// Draws the tables of `count` items that ordered a dish with this share, and appends them.
  void seat(Label dish, Index count, double share, Generator& rng, std::vector<Table>& tables);

  /// A breadth to start from.
  double first_breadth(Index n_tables, Generator& rng);
  [[nodiscard]] bool allows(double breadth, Index n_tables) const;
  /// A step that keeps the breadth's posterior. It proposes from the prior, or else nearby.
  double update_breadth(double breadth, Index n_items, Index n_tables, bool from_prior,
                        Generator& rng);

  /// Draws the concentration, given its log likelihood.
  void update_concentration(const std::function<double(double)>& log_likelihood, Generator& rng);
  [[nodiscard]] double log_hyperprior() const { return concentration_.log_prior(); }

  /// The log probability of a group's breadth and partition is the sum of these two, with one of
  /// the second for each table.
  [[nodiscard]] double log_group_factor(double breadth, Index n_items, Index n_tables) const;
  [[nodiscard]] double log_table_factor(Index size) const;

  void archive(Archive& archive);

 private:
  PartitionLaw law_;
  /// The law is kept at this value.
  ModerateConcentration concentration_;
  std::vector<std::int32_t> seats_;
};

}  // namespace dimmix
