// Rows that fit no cluster, and the search's steps for them, which are not exact.
#pragma once

#include "dimmix/mixture/moves.hpp"

namespace dimmix {

/// The rows that the clusters explain worst, the very worst first. They are the likeliest to stand
/// alone.
std::vector<Row> outlying_rows(MixtureState& state, Moves& moves, Workers& workers);

/// Those, and the rows whose latent weights are the most extreme, in the order of the table.
std::vector<Row> rows_to_watch(MixtureState& state, Moves& moves, Workers& workers);

/// Heavy tails would take a gross outlier in, at a cost to every cluster's fit, and once its latent
/// weight is small nothing shows it up. So such rows are set apart before their weights are drawn.
void isolate_gross_outliers(MixtureState& state, Moves& moves, Workers& workers);

/// Splits are judged given the latent weights, and so cut off rows that heavy tails would explain.
/// This gives the rows of tiny clusters many chances to go back.
void review_tiny_clusters(MixtureState& state, Moves& moves, Workers& workers);

/// Random pairs of rows would seldom find a rare cluster, so it is sought among the outlying ones.
/// A collapsed pass follows, over those rows or over all. Returns the gain of a split, in logs.
double seek_rare_clusters(MixtureState& state, Moves& moves, bool visits_all, Workers& workers);

}  // namespace dimmix
