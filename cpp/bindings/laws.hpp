// What the bindings of the priors share.
#pragma once

#include <optional>
#include <tuple>

#include "bindings.hpp"
#include "dimmix/process/count_series.hpp"
#include "dimmix/process/gamma_prior.hpp"

namespace dimmix::bindings {

/// The shape and rate of a concentration's prior, if it is to be learned.
using Learned = std::optional<std::pair<double, double>>;

inline std::optional<GammaPrior> hyperprior_of(Learned learned) {
  if (!learned) return {};
  return GammaPrior{learned->first, learned->second};
}

/// The stretches of the series for v_n(t) whose log share of it is above -depth.
template <class Law>
auto series_pieces(const Law& law, Index n, Index t, double depth) {
  const CountSeries series = law.components_series(n, t, depth);
  std::vector<std::tuple<double, double, double>> pieces;
  for (const auto& piece : series.pieces()) {
    if (piece.log_share >= -depth) pieces.emplace_back(piece.first, piece.length, piece.log_share);
  }
  return pieces;
}

}  // namespace dimmix::bindings
