#pragma once

#include "dimmix/mixture/state.hpp"

namespace dimmix {

/// Gibbs sampling of one label at a time, with the weights summed out.
///
/// If the family has a Predictive, the parameters are summed out too (Neal 2000, algorithm 3), and
/// must be drawn again before anything reads them. If not, a new cluster takes its parameters from
/// a spare draw from the prior, which is reused between rows (Favaro and Teh 2013).
class CollapsedGibbs {
 public:
  explicit CollapsedGibbs(const MixtureState& state);

  /// Visits distinct rows in turn. Returns how often a cluster opened or closed.
  Index run(MixtureState& state, Rows rows, Workers& workers);

 private:
  static constexpr Index kWindow = Predictive::kWindow;
  struct Pass;

  std::unique_ptr<Predictive> summed_out_;
  std::vector<double> row_statistics_;
  /// kWindow scores for a new cluster, then as many for each occupied one.
  Buffer<float> scores_;
  Buffer<float> cumulative_;
  std::vector<Label> names_;
};

}  // namespace dimmix
