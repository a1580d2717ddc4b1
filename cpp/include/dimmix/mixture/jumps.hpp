#pragma once

#include "dimmix/mixture/likelihood_judge.hpp"

namespace dimmix {

/// Reversible jumps that cut an atom in two, or fuse two, and keep their expected statistics.
///
/// The lighter part is drawn near the whole, from the posterior that some imaginary rows from the
/// whole would give; the heavier part is what remains. So one move serves every dimension and
/// every exponential family, and its Jacobian is a power of the heavier part's share. The mixture's
/// density barely changes, which lets these jumps make and undo duplicates at any number of rows.
class Jumps {
 public:
  explicit Jumps(const MixtureState& state);

  /// Makes `count` attempts, and returns how many succeeded. It keeps cutting, or fusing, until an
  /// attempt fails, so that it does not at once undo its last step (a lifted chain).
  Index run(MixtureState& state, Atoms& atoms, Index count, Workers& workers);

 private:
  /// An atom's weight, and how it is shared between the parts.
  struct Cut {
    double weight;
    double light;
    [[nodiscard]] double heavy() const { return weight - light; }
    [[nodiscard]] double share() const { return light / weight; }
  };

  bool try_cut(MixtureState& state, Atoms& atoms, Workers& workers);
  bool try_fusion(MixtureState& state, Atoms& atoms, Workers& workers);
  /// Sets the statistics of the imaginary rows.
  void imagine(MixtureState& state, ConstValues whole, Cut cut);
  double log_cut_ratio(MixtureState& state, const Atoms& atoms, double extra, Cut cut,
                       ConstValues whole, ConstValues light, ConstValues heavy) const;
  /// Sets each atom's chance, up to a factor, of being fused with the part whose statistics are in
  /// light_; and last, that of no atom being. Returns the sum.
  double weigh_partners(MixtureState& state, const Atoms& atoms, ConstValues light, double weight);

  LikelihoodJudge judge_;
  Cluster whole_;
  Cluster light_;
  Cluster heavy_;
  std::vector<double> imagined_;
  std::vector<Index> heavier_;
  std::vector<double> affinities_;
  double listed_weight_ = 1;
  double dimension_;
  double closeness_;
};

}  // namespace dimmix
