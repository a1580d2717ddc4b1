// The bold changes that the search tries. None is exact. Each needs fresh loadings, and returns
// false if it has nothing to offer.
#pragma once

#include "dimmix/features/state.hpp"

namespace dimmix::features {

/// Adds features along which the residuals fall into two groups.
bool add_features(State& state, Workers& workers);

/// Replaces all the features by the two-valued directions within the span of their loadings.
///
/// A chain that is stuck in sums and differences of the true features still spans them. Once that
/// span is whitened, the true ones are its best-separated directions, however much they overlap.
bool unmix_features(State& state, Workers& workers);

/// Drops the feature that is `rank`-th nearest to the span of the others, which take over its rows.
bool drop_feature(State& state, Index rank, Workers& workers);

/// Sets the features of these rows by rounding a linear estimate, since flips alone can stall where
/// loadings overlap. The present features were drawn on `n_drawn` rows. It leaves the sums stale,
/// for a blocked pass to mend.
void decode_rows(State& state, const Column& rows, Index n_drawn);

}  // namespace dimmix::features
