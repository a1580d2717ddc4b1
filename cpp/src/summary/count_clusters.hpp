#pragma once

#include <algorithm>

#include "dimmix/core/error.hpp"
#include "dimmix/core/types.hpp"

namespace dimmix {

/// One more than the highest label.
template <class Item>
Index count_clusters(std::span<const Item> labels) {
  constexpr Index kUnusedNumbers = 1024;
  Item lowest = 0;
  Item highest = 0;
  for (const Item label : labels) {
    lowest = std::min(lowest, label);
    highest = std::max(highest, label);
  }
  require(lowest == 0 && highest < std::ssize(labels) + kUnusedNumbers,
          "labels must be numbered from 0");
  return Index{highest} + 1;
}

}  // namespace dimmix
