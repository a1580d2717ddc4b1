#pragma once

#include <functional>
#include <optional>

#include "dimmix/features/feature_model.hpp"
#include "dimmix/fit/posterior.hpp"
#include "dimmix/franchise/franchise.hpp"
#include "dimmix/mixture/mixture.hpp"

namespace dimmix {

struct FitOptions {
  static constexpr Index kMostChains = 1024;
  /// Over all the chains. A longer run is taken in pieces, with Chain::sample.
  static constexpr Index kMostDraws = 100'000'000;

  std::uint64_t seed = 0;
  Index n_chains = 4;
  /// Sweeps in each chain, after its search. Left out, each chain goes on until it has settled.
  std::optional<Index> n_warmup = {};
  /// In each chain.
  Index n_draws = 2000;
  Index thin = 1;
  /// 0 is one for each core. The draws do not depend on it.
  Index n_threads = 0;
  /// Another thread may set this to end the run, which then returns the draws so far.
  const std::atomic<bool>* cancel = nullptr;
};

/// Warms up several chains, side by side and from dispersed starts, and draws from them.
Posterior fit(const Mixture& model, const FitOptions& options = {});
Posterior fit(const Franchise& model, const FitOptions& options = {});
Posterior fit(const FeatureModel& model, const FitOptions& options = {});

/// The same for any kind of chain. Several threads may call `make_chain` at once.
using ChainMaker = std::function<std::unique_ptr<Chain>(std::uint64_t seed, Index number)>;
Posterior run_chains(const ChainMaker& make_chain, const FitOptions& options = {});

}  // namespace dimmix
