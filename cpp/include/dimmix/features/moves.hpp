// The moves. Each leaves the posterior as it is.
#pragma once

#include "dimmix/features/state.hpp"

namespace dimmix::features {

// These sum the loadings out, and leave them stale.

/// Collapsed Gibbs on `count` rows from `first` on, wrapping around. Each row redraws the features
/// that it shares, and may gain or lose one of its own.
void collapsed_rows(State& state, Index first, Index count);

/// Offers each feature its complement.
void flip_complements(State& state, Workers& workers);

/// Offers to flip one feature in the rows that have another. That turns loadings (a, b) into
/// (a, b ± a) where the two are nested or apart.
void rebase(State& state, Workers& workers);

/// Offers a birth or a death. The newborn's rows are drawn within the patterns of `n_parents` other
/// features, which flip in those rows. With one parent this splits and merges; with more, it trades
/// a feature that is a sum or difference of others for those others.
void birth_or_death(State& state, Index n_parents, Workers& workers);

/// A birth or death in which the newborn's rows are allocated one by one, by their residuals.
void guided_birth_or_death(State& state, Workers& workers);

/// One of the last three, at random.
void jump(State& state, Workers& workers);

// These need fresh loadings.

struct BlockedOptions {
  /// False redraws only the missing cells.
  bool moves_features = true;
  /// Whether to return minus the log probability of what was drawn. Features then flip singly.
  bool measures_surprise = false;
  /// The share of rows that also draw several features at once, from all their patterns.
  double joint_share = 1.0 / 128;
  /// Whether every row that fits badly does so too. That is not exact.
  bool favours_misfits = false;
};

/// Redraws every row's features and missing cells. Given the loadings, rows are independent.
double blocked_rows(State& state, Workers& workers, BlockedOptions options = {});

// The counted work of a row in each kind of pass, and of a jump.
double collapsed_row_work(const State& state);
double blocked_row_work(const State& state);
double jump_work(const State& state);

}  // namespace dimmix::features
