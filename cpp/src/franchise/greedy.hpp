// The search's changes to one topic. None is exact. Each needs the dishes' weights and a Dirichlet
// process in the groups.
#pragma once

#include "dimmix/franchise/state.hpp"

namespace dimmix {

void split_if_better(FranchiseState& state, Label topic);

/// Merges the topic into another, or shares out its tokens among all the others.
void remove_if_needless(FranchiseState& state, Label topic);

}  // namespace dimmix
