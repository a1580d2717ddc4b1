#pragma once

#include <vector>

#include "dimmix/core/types.hpp"

namespace dimmix {

/// Each draw's labels for the same rows, numbered from 0. `Item` is uint8_t, uint16_t or Label.
template <class Item>
using LabelDraws = std::vector<std::span<const Item>>;

/// A partition with the least expected variation of information from the draws (Wade and
/// Ghahramani 2018), as far as moving rows and merging clusters from several starts can find.
/// It has no cluster that nine draws in ten lack any sign of. Clusters are numbered by falling
/// size. Time and memory are linear in the rows.
template <class Item>
std::vector<Label> least_information_loss(const LabelDraws<Item>& draws);

/// How one draw's clusters correspond to those of a point estimate.
struct Alignment {
  /// For each of the draw's clusters: its size, and the estimate's cluster that holds most of it.
  std::vector<Index> sizes;
  std::vector<Label> homes;
  /// For each of the estimate's clusters: the draw's cluster that holds most of it, and the Jaccard
  /// index between it and all the draw's clusters whose home it is.
  std::vector<Label> hosts;
  std::vector<double> agreement;
};

template <class Item>
Alignment align(std::span<const Item> draw, std::span<const Label> estimate);

}  // namespace dimmix
