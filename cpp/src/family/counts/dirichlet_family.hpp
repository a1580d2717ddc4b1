#pragma once

#include "family/counts/linear_family.hpp"

namespace dimmix::count_family {

/// Features in consecutive blocks, each with probabilities that follow a symmetric Dirichlet.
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

  /// An imagined row makes `row_total` draws from each block.
  DirichletFamily(CountTable table, std::vector<Block> blocks, double concentration,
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
  [[nodiscard]] double concentration() const { return concentration_; }
  [[nodiscard]] double row_total() const { return row_total_; }
  [[nodiscard]] ConstValues counts_of(ConstValues statistics) const {
    return statistics.subspan(kHeader, n_levels());
  }

 protected:
  [[nodiscard]] Index n_levels() const { return blocks_.back().first + blocks_.back().size; }
  void normalise(ConstValues counts, double added, Values parameters) const;

 private:
  /// The log of the posterior's normalising integral.
  [[nodiscard]] double log_volume(ConstValues counts) const;

  std::vector<Block> blocks_;
  double concentration_;
  double row_total_;
  double log_gamma_of_concentration_ = 0;
  double log_prior_volume_ = 0;
};

}  // namespace dimmix::count_family
