#pragma once

#include <utility>

#include "dimmix/chain/chain.hpp"
#include "dimmix/family/family.hpp"
#include "dimmix/franchise/search.hpp"
#include "dimmix/franchise/words.hpp"

namespace dimmix {

/// The moves that a sweep may make. It always draws the tables again, and all that is learned.
struct FranchiseMoves {
  /// Direct assignment of every item.
  bool direct = true;
  /// Gibbs sampling by the franchise process, of items and of tables, in some of the groups.
  bool items = true;
  bool tables = true;
  bool split_merge = true;
  /// For measuring the cache of v_N(t): saved chains then list every (N, t) that they asked for.
  bool keeps_lookups = false;
};

/// A hierarchical mixture and its data. Chains share it, and it is cheap to copy.
///
///   each group's items are parted into tables by the groups' law;
///   all the tables are parted into dishes by the top prior;
///   each item ~ the emissions, given its table's dish.
///
/// With MF at both levels this is the HMFM, and with the DP it is the HDP.
class Franchise {
 public:
  /// Topics: the groups are documents, and the items their tokens.
  Franchise(PartitionPrior top, GroupLaw group_law, const WordEmissions& words,
            FranchiseMoves moves = {});
  /// Rows in groups, which are numbered from 0.
  Franchise(PartitionPrior top, GroupLaw group_law, std::unique_ptr<Family> family,
            std::span<const Label> groups, FranchiseMoves moves = {});

 private:
  friend class FranchiseChain;

  PartitionPrior top_;
  GroupLaw group_law_;
  FranchiseMoves moves_;
  std::shared_ptr<const Emissions> emissions_;
  std::vector<Index> starts_;
  /// The row that each item is. Null for tokens, which draws list in the corpus's order.
  std::shared_ptr<const std::vector<Row>> order_;
};

class FranchiseChain final : public Chain {
 public:
  /// Chains with one seed and different numbers are independent, and start far apart.
  FranchiseChain(const Franchise& model, std::uint64_t seed, Index number = 0);

  [[nodiscard]] std::unique_ptr<Chain> clone() const override;
  [[nodiscard]] bool is_searching() const override { return !search_.is_done(); }
  [[nodiscard]] double work() const override { return state_.work; }
  [[nodiscard]] std::vector<Trace> traces() const override;
  void observe(Values out) override;
  [[nodiscard]] Snapshot snapshot() override;

 private:
  void search(Workers& workers) override;
  void sweep(Workers& workers) override;
  void tune(Workers& workers) override;
  [[nodiscard]] std::span<const Index> sizes() override;
  [[nodiscard]] double snapshot_bytes() const override;
  void archive(Archive& archive) override;

  void reseat_some_groups();
  void collect_work() { state_.work += std::exchange(state_.emissions->work, 0); }

  Franchise model_;
  FranchiseState state_;
  FranchiseSearch search_;
  Index number_;
  Index n_sweeps_ = 0;
  /// The chance of an attempt in a sweep. Warm-up sets it.
  double split_merge_rate_ = 0;
  std::vector<Index> sizes_;
};

}  // namespace dimmix
