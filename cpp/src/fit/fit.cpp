#include "dimmix/fit/fit.hpp"

namespace dimmix {
namespace {

void check_range(Index value, const char* name, Index least, Index most) {
  require(least <= value && value <= most, name, " must be from ", least, " to ", most, "; got ",
          value);
}

void check(const FitOptions& options) {
  constexpr Index kMostSweeps = 1'000'000'000'000'000;
  constexpr Index kMostThreads = 1024;
  check_range(options.n_chains, "n_chains", 1, FitOptions::kMostChains);
  check_range(options.n_warmup.value_or(0), "n_warmup", 0, kMostSweeps);
  check_range(options.n_draws, "n_draws", 1, FitOptions::kMostDraws / options.n_chains);
  check_range(options.thin, "thin", 1, kMostSweeps);
  check_range(options.n_threads, "n_threads", 0, kMostThreads);
}

template <class Kind, class Model>
ChainMaker chains_on(const Model& model) {
  return [&model](std::uint64_t seed, Index number) {
    return std::make_unique<Kind>(model, seed, number);
  };
}

}  // namespace

Posterior run_chains(const ChainMaker& make_chain, const FitOptions& options) {
  check(options);
  const Index n_cores = std::max(std::thread::hardware_concurrency(), 1U);
  const Index n_threads = options.n_threads > 0 ? options.n_threads : n_cores;
  const Index n_parallel = std::min(options.n_chains, n_threads);
  const auto limits = [&](Index count) {
    return Limits{.count = count, .n_threads = n_threads / n_parallel, .cancel = options.cancel};
  };
  const auto is_cancelled = [&] { return options.cancel != nullptr && *options.cancel; };

  Posterior posterior{std::vector<Draws>(options.n_chains)};
  Workers(n_parallel).run(options.n_chains, [&](Index number, Scratch& /*scratch*/) {
    if (is_cancelled()) return;
    const std::unique_ptr<Chain> chain = make_chain(options.seed, number);
    chain->warm_up(limits(options.n_warmup.value_or(Limits::kUnlimited)));
    if (is_cancelled()) return;
    posterior.chains[number] = chain->sample(limits(options.n_draws), options.thin);
  });
  return posterior;
}

Posterior fit(const Mixture& model, const FitOptions& options) {
  return run_chains(chains_on<MixtureChain>(model), options);
}

Posterior fit(const Franchise& model, const FitOptions& options) {
  return run_chains(chains_on<FranchiseChain>(model), options);
}

Posterior fit(const FeatureModel& model, const FitOptions& options) {
  return run_chains(chains_on<FeatureChain>(model), options);
}

}  // namespace dimmix
