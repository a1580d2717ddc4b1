#pragma once

#include "dimmix/mixture/collapsed_gibbs.hpp"
#include "dimmix/mixture/jumps.hpp"
#include "dimmix/mixture/label_draw.hpp"
#include "dimmix/mixture/outlier_gibbs.hpp"
#include "dimmix/mixture/split_merge.hpp"

namespace dimmix {

/// The moves of one chain. They hold only working memory, so they are never copied or saved.
struct Moves {
  explicit Moves(const MixtureState& state) : jumps(state), split_merge(state), collapsed(state) {}

  Atoms atoms;
  Jumps jumps;
  LabelDraw labels;
  SplitMerge split_merge;
  CollapsedGibbs collapsed;
  OutlierGibbs outliers;
};

}  // namespace dimmix
