#pragma once

#include <numeric>
#include <vector>

#include "dimmix/random/variates.hpp"

namespace dimmix {

/// The rows in a random order that is always the same, so that every prefix is a fair sample.
inline std::vector<Row> scrambled_rows(Index n_rows) {
  std::vector<Row> order(n_rows);
  std::iota(order.begin(), order.end(), 0);
  Generator fixed;
  shuffle(fixed, std::span(order));
  return order;
}

/// How many rows a search takes if it wants so many: all, rather than leave out fewer than it took.
inline Index prefix_near(Index wanted, Index n_rows) {
  return 2 * wanted > n_rows ? n_rows : wanted;
}

}  // namespace dimmix
