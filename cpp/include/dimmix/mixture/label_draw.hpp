#pragma once

#include "dimmix/mixture/atoms.hpp"

namespace dimmix {

/// The last step of the blocked sweep: every label, drawn independently given the atoms.
class LabelDraw {
 public:
  /// Leaves `occupied` holding the atoms that got rows, and releases the others. Statistics are
  /// updated from the rows that moved, unless that is dearer or `afresh` asks for new sums.
  void run(MixtureState& state, const Atoms& atoms, bool afresh, Workers& workers);

 private:
  struct Moves {
    std::vector<Row> rows;
    std::vector<Label> origins;
    Index count = 0;
  };

  void draw(MixtureState& state, Index first, Index last, std::uint64_t key, Moves& moves,
            Scratch& scratch) const;
  bool apply_moves(MixtureState& state, Index n_tasks, Workers& workers);

  std::vector<Index> order_;
  std::vector<Component> components_;
  std::vector<Label> names_;
  std::vector<Moves> moves_;
  std::vector<double> partial_statistics_;
};

}  // namespace dimmix
