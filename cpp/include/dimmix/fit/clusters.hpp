#pragma once

#include "dimmix/fit/posterior.hpp"
#include "dimmix/mixture/mixture.hpp"
#include "dimmix/summary/fitted_mixture.hpp"

namespace dimmix {

/// A point estimate of a mixture's clusters, which are numbered by falling size.
struct Clusters {
  /// The partition of least expected variation of information.
  std::vector<Label> labels;
  /// Each cluster's share of the rows.
  std::vector<double> weights;
  /// Each cluster's posterior mean, in the form that its family stores.
  std::vector<std::vector<double>> parameters;
  /// For the densities of new rows, and for simulation.
  FittedMixture fitted;

  [[nodiscard]] Index size() const { return std::ssize(weights); }
};

/// The labels alone, of a mixture's rows or of a hierarchical model's rows or tokens.
std::vector<Label> estimate_labels(const Posterior& posterior);

Clusters estimate_clusters(const Mixture& model, const Posterior& posterior);

}  // namespace dimmix
