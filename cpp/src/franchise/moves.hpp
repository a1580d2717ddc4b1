// The moves of a franchise. Each keeps the posterior exactly.
#pragma once

#include "dimmix/franchise/state.hpp"

namespace dimmix {

/// Direct assignment. Given the dishes' weights, each group draws its menu, and its items choose
/// from that with the tables summed out; then the groups' concentration and the tables are drawn.
/// Without `moves_items`, the items keep their dishes.
void assign_directly(FranchiseState& state, bool moves_items, bool learns);

/// Gibbs sampling by the franchise process, in one group, with the dishes' weights and the number
/// of components summed out: first for `n_items` of its items, then perhaps for each table's dish.
void reseat(FranchiseState& state, Group& group, Index n_items, bool moves_tables);

/// One attempt to split a dish or merge two, given the dishes' weights.
void split_or_merge(FranchiseState& state);

}  // namespace dimmix
