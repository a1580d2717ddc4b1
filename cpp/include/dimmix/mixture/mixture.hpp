#pragma once

#include "dimmix/chain/chain.hpp"
#include "dimmix/mixture/schedule.hpp"
#include "dimmix/mixture/search.hpp"

namespace dimmix {

/// A mixture model and its data. Chains share it, and it is cheap to copy.
///
///   partition ~ prior;  each cluster's parameters ~ the family's prior;
///   each row ~ the family, given its cluster's parameters.
class Mixture {
 public:
  Mixture(PartitionPrior prior, std::unique_ptr<Family> family, SamplerOptions options = {});

  [[nodiscard]] const Family& family() const { return *family_; }

 private:
  friend class MixtureChain;

  PartitionPrior prior_;
  SamplerOptions options_;
  /// Its rows are in a fixed random order, so that every prefix of them is a fair sample.
  std::shared_ptr<const Family> family_;
  std::shared_ptr<const std::vector<Row>> order_;
};

class MixtureChain final : public Chain {
 public:
  /// Chains with one seed and different numbers are independent, and start far apart.
  MixtureChain(const Mixture& model, std::uint64_t seed, Index number = 0);
  MixtureChain(const MixtureChain& other);
  MixtureChain& operator=(const MixtureChain&) = delete;
  ~MixtureChain() override = default;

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
  [[nodiscard]] std::span<const Index> sizes() override { return state_.sizes(); }
  [[nodiscard]] double snapshot_bytes() const override;
  void archive(Archive& archive) override;

  Mixture model_;
  MixtureState state_;
  Moves moves_;
  Search search_;
  Schedule schedule_;
  Index n_sweeps_ = 0;
};

/// Sweep number `sweep` of a schedule. It ends by drawing all parameters.
void run_sweep(MixtureState& state, Moves& moves, Schedule& schedule, Index sweep,
               Workers& workers);

}  // namespace dimmix
