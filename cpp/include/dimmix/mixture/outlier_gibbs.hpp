#pragma once

#include "dimmix/mixture/state.hpp"

namespace dimmix {

/// Draws one row's cluster together with its latent weight, with the parameters summed out.
///
/// A row far out in a heavy tail has a small weight, and in a cluster of its own an ordinary one,
/// so no move that holds the weight can take it from one to the other. This one holds the weight's
/// ratio to what each cluster's other rows would lead one to expect. That is a change of variables
/// with a Jacobian of 1 in the weight's logarithm, so the draw is an exact Gibbs step.
class OutlierGibbs {
 public:
  /// It serves conjugate families whose rows have weights.
  static bool serves(const Family& family) {
    return family.has_row_weights() && family.is_conjugate();
  }

  void visit(MixtureState& state, Row row, Workers& workers);

 private:
  /// A cluster without the row, or no cluster.
  struct Option {
    Cluster others;
    bool has_guide = false;

    /// Parameters that fit the other rows; none if those are few.
    [[nodiscard]] ConstValues guide() const {
      return has_guide ? ConstValues(others.parameters) : ConstValues();
    }
  };

  void list_options(MixtureState& state, Row row, Scratch& scratch);
  void move(MixtureState& state, Row row, Index from, Index to, Scratch& scratch);

  /// In the order of the occupied clusters, and then a new one.
  std::vector<Option> options_;
  std::vector<double> log_chances_;
  std::vector<double> own_statistics_;
  std::vector<double> joined_;
};

}  // namespace dimmix
