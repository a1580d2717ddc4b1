#pragma once

#include "dimmix/chain/chain.hpp"
#include "dimmix/features/search.hpp"

namespace dimmix {

/// All choices target the same posterior.
struct FeatureOptions {
  enum class Sampler {
    automatic,  // a blocked pass, and collapsed Gibbs on a few of the rows
    collapsed,  // collapsed Gibbs on every row
    blocked,    // a blocked pass, and collapsed Gibbs on one row
  };

  Sampler sampler = Sampler::automatic;
  /// Moves of whole features: births, deaths, splits, merges and changes of basis.
  bool jumps = true;
  bool search = true;
};

class FeatureChain;

/// MFFM or the IBP, and its data. Chains share it, and it is cheap to copy.
///
///   Z ~ prior;  X = intercept + Z A + noise, as in LinearGaussian.
class FeatureModel {
 public:
  FeatureModel(FeaturePrior prior, LinearGaussian family, FeatureOptions options = {});

  /// Chains with one seed and different numbers are independent, and start far apart.
  [[nodiscard]] FeatureChain chain(std::uint64_t seed, Index number = 0) const;

 private:
  friend class FeatureChain;

  FeaturePrior prior_;
  std::shared_ptr<const LinearGaussian> family_;
  FeatureOptions options_;
};

/// Its snapshots are in the data's units and order, and hold:
///
///   labels           for each feature, its rows as bits, eight to a label, lowest bit first
///   weights          each feature's probability; they do not sum to 1
///   parameters       the intercept, then each feature's loadings
///   hyperparameters  the noise scale and the feature scale
class FeatureChain final : public Chain {
 public:
  FeatureChain(const FeatureModel& model, std::uint64_t seed, Index number = 0);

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

  FeatureOptions options_;
  features::State state_;
  features::Search search_;
  // In each sweep.
  Index n_collapsed_rows_ = 1;
  Index n_jumps_ = 0;
  std::vector<Index> sizes_;
};

}  // namespace dimmix
