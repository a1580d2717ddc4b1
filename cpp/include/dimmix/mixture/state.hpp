#pragma once

#include <memory>
#include <vector>

#include "dimmix/chain/archive.hpp"
#include "dimmix/core/cloned.hpp"
#include "dimmix/core/workers.hpp"
#include "dimmix/family/cluster.hpp"
#include "dimmix/mixture/partition_prior.hpp"

namespace dimmix {

/// Everything that the moves of a mixture read and write. Between moves, each occupied cluster's
/// statistics are those of its rows, and its parameters are a draw from their posterior.
///
/// A cluster lives in a slot, and a row's label is that slot, so that closing one cluster relabels
/// no other. No move's randomness depends on the slots' numbers, only on their order in `occupied`.
struct MixtureState {
  MixtureState(PartitionPrior partition_prior, std::unique_ptr<Family> emissions, Generator random);

  PartitionPrior prior;
  Cloned<Family> family;
  Generator rng;
  /// The leading rows that are in play. Only the search leaves any out.
  Index n_rows = 0;
  Buffer<Label> labels;
  std::vector<Label> occupied;
  double work = 0;
  const kernels::Table* kernels = &kernels::active();
  Family::Costs costs;
  /// Subtracted from every log weight that meets a log density in single precision.
  double baseline;

  Cluster& operator[](Label slot) { return slots_[slot]; }
  const Cluster& operator[](Label slot) const { return slots_[slot]; }
  [[nodiscard]] Index n_slots() const { return std::ssize(slots_); }
  [[nodiscard]] Index n_clusters() const { return std::ssize(occupied); }
  std::span<const Index> sizes();

  /// A slot with the statistics of no rows. References to clusters do not outlive this call, but
  /// spans of their arrays do.
  Label acquire();
  /// The same, with parameters from the prior.
  Label acquire_from_prior();
  void release(Label slot);
  /// Takes a slot out of `occupied`, and releases it.
  void close(Label slot);

  /// Starts again with these labels, numbered from 0 with none unused, for the leading rows.
  void assign(std::span<const Label> numbers, Workers& workers);
  /// The labels, numbered by position in `occupied`.
  [[nodiscard]] std::vector<Label> numbered_labels() const;

  /// Draws each cluster's parameters, then the hyperparameters, then S and the concentration.
  void update_parameters();
  /// Draws the latent values, and sums the statistics again.
  void update_latents(Workers& workers);
  /// Sums the statistics of every slot from its rows.
  void recount(Workers& workers);

  /// Up to a constant, with the parameters summed out if the family is conjugate.
  double log_joint();

  void archive(Archive& archive);

 private:
  /// Takes up these labels, with a blank cluster for each.
  void lay_out(std::span<const Label> numbers);
  void relabel_incomplete_rows(Scratch& scratch);

  std::vector<Cluster> slots_;
  std::vector<Label> free_;
  std::vector<Index> sizes_;
  std::vector<Component> components_;
  std::vector<double> partial_statistics_;
};

}  // namespace dimmix
