#pragma once

#include "family/counts/linear_family.hpp"

namespace dimmix::count_family {

/// Features in consecutive blocks, each with probabilities that follow a Dirichlet.
/// The parameters are the log probabilities, and the stored form is the probabilities.
/// Any features after the last block are a derived class's to look after.
class DirichletFamily : public LinearFamily {
 public:
  struct Block {
    Index first;
    Index size;

    template <class Item>
    [[nodiscard]] std::span<Item> of(std::span<Item> features) const {
      return features.subspan(first, size);
    }
  };

  /// There is a concentration for each level. An imagined row makes `row_total` draws from a block.
  DirichletFamily(CountTable table, std::vector<Block> blocks, std::vector<double> concentrations,
                  double row_total);

  [[nodiscard]] double log_prior(ConstValues parameters) const override;
  void propose(ConstValues statistics, Values parameters, Generator& rng) const override;
  [[nodiscard]] double log_proposal(ConstValues statistics, ConstValues parameters) const override;
  [[nodiscard]] double log_evidence(ConstValues statistics, ConstValues parameters) const override;
  void estimate(ConstValues statistics, Values parameters, Generator& rng) const override;

  [[nodiscard]] Index moment_dimension() const override;
  void expect(ConstValues parameters, double count, Values statistics) const override;
  [[nodiscard]] bool match(ConstValues statistics, Values parameters) const override;

  [[nodiscard]] Index stored_size() const override { return n_levels(); }
  void store(ConstValues parameters, Values stored) const override;
  void restore(ConstValues stored, Values parameters) const override;
  [[nodiscard]] Costs costs() const override;

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] ConstValues concentrations() const { return concentrations_; }
  [[nodiscard]] double row_total() const { return row_total_; }
  [[nodiscard]] ConstValues counts_of(ConstValues statistics) const {
    return statistics.subspan(kHeader, n_levels());
  }

 protected:
  [[nodiscard]] Index n_levels() const { return blocks_.back().first + blocks_.back().size; }

 private:
  /// The log of the posterior's normalising integral.
  [[nodiscard]] double log_volume(ConstValues counts) const;
  void normalise(ConstValues counts, Values parameters) const;

  std::vector<Block> blocks_;
  std::vector<double> concentrations_;
  double row_total_;
  std::vector<double> log_gammas_;  // of the concentrations
  double log_prior_volume_ = 0;
};

}  // namespace dimmix::count_family
