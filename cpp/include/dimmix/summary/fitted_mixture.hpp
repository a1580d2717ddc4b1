#pragma once

#include "dimmix/chain/draws.hpp"
#include "dimmix/core/workers.hpp"
#include "dimmix/family/family.hpp"
#include "dimmix/summary/point_estimate.hpp"

namespace dimmix {

/// Draws of a mixture, aligned to a point estimate: what the fitted model says of its clusters and
/// of new rows. The `family` of each method is the fitted one, holding the rows in question.
class FittedMixture {
 public:
  explicit FittedMixture(Index n_clusters) : n_clusters_(n_clusters) {}

  /// The snapshot's labels are not needed.
  void add(Snapshot draw, Alignment alignment);

  [[nodiscard]] Index n_clusters() const { return n_clusters_; }

  /// Each cluster's stored parameters, averaged over the draws in which it can be recognised.
  [[nodiscard]] std::vector<double> cluster_parameters(Family& family) const;

  /// The log predictive density of each row jointly with each cluster, and last with a new one:
  /// (n_clusters + 1) by row.
  [[nodiscard]] std::vector<double> log_joint_densities(Family& family, Index n_threads = 1) const;

  struct Simulated {
    std::vector<double> rows;
    /// -1 for a new cluster.
    std::vector<Label> labels;
  };
  /// Independent draws from the posterior predictive distribution.
  [[nodiscard]] Simulated simulate(Family& family, Index count, Generator& rng) const;

 private:
  struct Aligned {
    Snapshot draw;
    Alignment alignment;
  };

  [[nodiscard]] std::vector<double> parameters_of(const Family& family, const Aligned& aligned,
                                                  Index cluster) const;
  bool pool_by_home(const Family& family, const Aligned& aligned, Label home, Values stored) const;
  void score_new_cluster(Family& family, Values out, Workers& workers) const;

  Index n_clusters_;
  std::vector<Aligned> draws_;
};

}  // namespace dimmix
