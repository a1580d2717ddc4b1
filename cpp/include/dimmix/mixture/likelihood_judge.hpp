#pragma once

#include "dimmix/mixture/atoms.hpp"

namespace dimmix {

/// Decides on changes to a mixture's atoms, by the likelihood with the labels summed out.
///
/// It looks at ever longer prefixes of the rows, and may refuse a change on any of them. This is
/// delayed acceptance: the ratio is cut into factors that each invert when the change is reversed,
/// and each is a Metropolis test of its own, so the posterior is kept exactly.
class LikelihoodJudge {
 public:
  /// Forgets the rows' densities. Call it whenever the atoms change other than by `adopt`.
  void reset() { n_known_ = 0; }

  struct Proposal {
    /// The atoms that go, then the components that come.
    std::span<const Index> removed;
    std::span<const Component> added;
    /// Of all but the likelihood.
    double log_ratio;
    /// A further part of that ratio, which only the last test sees.
    double log_final_ratio;
  };

  /// By how much the last test was passed, in logs; negative if any test failed.
  double margin(MixtureState& state, const Atoms& atoms, const Proposal& proposal,
                Workers& workers);

  /// Takes note that the last proposal was accepted.
  void adopt(const MixtureState& state);

 private:
  kernels::Change change_over(MixtureState& state, const Atoms& atoms, Index n_removed, Index first,
                              Index last, Workers& workers);
  double exact_change(MixtureState& state, const Atoms& atoms, const Proposal& proposal,
                      Workers& workers);

  Index n_known_ = 0;
  Buffer<float> log_densities_;
  /// Each row's factor under the last proposal, or else its new log density.
  Buffer<float> proposed_;
  bool holds_factors_ = false;
  std::vector<Component> changed_;
  std::vector<Component> components_;
  std::vector<kernels::Change> changes_;
};

}  // namespace dimmix
