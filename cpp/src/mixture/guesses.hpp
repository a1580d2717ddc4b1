// The changes that the search makes to whole clusters. None is exact.
#pragma once

#include "dimmix/mixture/moves.hpp"

namespace dimmix {

/// A smaller gain, in logs, is within the noise of a chain that has arrived.
inline constexpr double kClearGain = 4;

/// Stochastic EM: labels given the clusters as they are, for the first `n_rows` rows, then
/// parameters given the labels.
void relabel(MixtureState& state, Moves& moves, Index n_rows, Workers& workers);

/// Offers each cluster a merge with its nearest, and a split. Returns the best gain, in logs.
double split_and_merge(MixtureState& state, Moves& moves, Workers& workers);

/// A core and a halo can imitate one heavy-tailed cluster, and given the rows' latent weights no
/// merge of the two pays. So take the lighter away, and leave it to splits to restore a real one.
void dissolve_nested_clusters(MixtureState& state, Moves& moves, Workers& workers);

/// Replaces the clusters by as many as is safe, up to `wanted`, around random rows.
void scatter_clusters(MixtureState& state, Moves& moves, double wanted, Workers& workers);

/// A line of small clusters passes for one long one, and no cut in two improves on that. So, in
/// few dimensions, start again from many more clusters, and keep the result if it is clearly
/// better.
bool try_finer_clusters(MixtureState& state, Moves& moves, Workers& workers);

}  // namespace dimmix
