#include <gtest/gtest.h>

#include "dimmix/dimmix.hpp"

namespace dimmix {
namespace {

/// Every third row is near 20, and the others near 0.
Mixture two_clusters(Index n_rows) {
  Generator rng(1);
  std::vector<double> values(n_rows);
  for (Index row = 0; row < n_rows; ++row) values[row] = (row % 3 == 0 ? 20 : 0) + normal(rng);
  return {mfm(), student_t(table(values))};
}

Posterior with_traces(const std::vector<std::vector<double>>& chains) {
  Posterior posterior;
  for (const auto& values : chains) {
    posterior.chains.emplace_back().traces = {{"count", true, values}};
  }
  return posterior;
}

TEST(Fit, FindsTheClustersInTheRowsOrder) {
  const Mixture model = two_clusters(150);
  const Posterior posterior = fit(model, {.n_draws = 100});
  EXPECT_EQ(posterior.n_draws(), 400);
  EXPECT_GT(posterior.pmf("n_clusters").at(2), 0.7);
  const Clusters clusters = estimate_clusters(model, posterior);
  ASSERT_EQ(clusters.size(), 2);
  for (Index row = 0; row < 150; ++row) EXPECT_EQ(clusters.labels[row], row % 3 == 0);
  EXPECT_DOUBLE_EQ(clusters.weights[1], 1.0 / 3);
  EXPECT_NEAR(clusters.parameters[0][0], 0, 0.5);
  EXPECT_NEAR(clusters.parameters[1][0], 20, 0.5);
  EXPECT_THROW(estimate_clusters(two_clusters(10), posterior), InvalidInput);
}

TEST(Fit, DrawsDoNotDependOnTheThreads) {
  const Mixture model = two_clusters(20'000);
  const auto draws = [&](Index n_threads) {
    return fit(model, {.n_chains = 2, .n_warmup = 8, .n_draws = 10, .n_threads = n_threads}).chains;
  };
  const std::vector<Draws> alone = draws(1);
  const std::vector<Draws> shared = draws(4);
  EXPECT_NE(alone[0].trace("log_joint"), alone[1].trace("log_joint"));
  for (const int chain : {0, 1}) {
    EXPECT_EQ(alone[chain].trace("log_joint"), shared[chain].trace("log_joint"));
  }
}

TEST(Fit, KeepsTheDrawsMadeBeforeItWasCancelled) {
  const Mixture model = two_clusters(30);
  std::atomic<bool> cancel = false;
  const ChainMaker make_chain = [&](std::uint64_t seed, Index number) {
    cancel = number == 1;
    return std::make_unique<MixtureChain>(model, seed, number);
  };
  const FitOptions options{.n_warmup = 8, .n_draws = 20, .n_threads = 1, .cancel = &cancel};
  const Posterior posterior = run_chains(make_chain, options);
  EXPECT_EQ(posterior.n_draws(), 20);
  EXPECT_EQ(estimate_clusters(model, posterior).labels.size(), 30);

  const Posterior none = fit(model, options);
  EXPECT_EQ(none.n_draws(), 0);
  EXPECT_THROW(std::ignore = none.pmf("n_clusters"), InvalidInput);
  EXPECT_THROW(estimate_clusters(model, none), InvalidInput);
}

/// A model of topics, and one of rows in groups.
std::array<Franchise, 2> franchises(const Levels& levels) {
  Generator rng(1);
  std::vector<Index> starts{0};
  std::vector<std::int32_t> words;
  std::vector<std::int32_t> counts;
  std::vector<double> values;
  std::vector<Label> groups;
  for (Label group = 0; group < 20; ++group) {
    for (std::int32_t word = 0; word < 8; ++word) {
      words.push_back(4 * (group % 3) + word);
      counts.push_back(static_cast<std::int32_t>(uniform_index(rng, 4)));
      values.push_back(5 * (word % 2) + normal(rng));
      groups.push_back(group);
    }
    starts.push_back(std::ssize(words));
  }
  return {Franchise(levels.top, levels.group, topics({starts, words, counts, 16})),
          Franchise(levels.top, levels.group, student_t(table(values)), groups)};
}

TEST(Fit, HierarchicalChainsSideBySideMatchOneThatIsSavedAndRestored) {
  for (const Levels& levels : {hmfm(), hdp()}) {
    for (const Franchise& model : franchises(levels)) {
      const Posterior posterior =
          fit(model, {.n_chains = 2, .n_warmup = 32, .n_draws = 50, .n_threads = 4});
      FranchiseChain first(model, 0, 1);
      first.warm_up({.count = 32});
      FranchiseChain restored(model, 9);
      restored.restore(from_bytes(to_bytes(first.save())));
      EXPECT_EQ(restored.sample({.count = 50}).trace("log_joint"),
                posterior.chains[1].trace("log_joint"));
      EXPECT_EQ(estimate_labels(posterior).size(), restored.snapshot().labels.size());
    }
  }
}

TEST(Fit, AFeatureModelHasNoClusters) {
  const std::vector<double> values{0.1, 1.3, 2.2, 0.7, 1.9, 0.4};
  const FeatureModel model(FeaturePrior::default_ibp(), LinearGaussian(table(values, 2)));
  const Posterior posterior = fit(model, {.n_warmup = 4, .n_draws = 4});
  EXPECT_EQ(posterior.n_draws(), 16);
  EXPECT_THROW(estimate_labels(posterior), InvalidInput);
}

TEST(Fit, RefusesImpossibleSettings) {
  const Mixture model = two_clusters(10);
  for (const FitOptions& options :
       {FitOptions{.n_chains = 0}, FitOptions{.n_warmup = -1}, FitOptions{.n_draws = 0},
        FitOptions{.n_draws = 1'000'000'000}, FitOptions{.thin = 0}, FitOptions{.n_threads = -1}}) {
    EXPECT_THROW(fit(model, options), InvalidInput);
  }
  EXPECT_THROW(table(std::vector<double>(5), 2), InvalidInput);
  EXPECT_THROW(table({}, 0), InvalidInput);
  EXPECT_THROW(topics(table(std::vector{1.0, 0.5})), InvalidInput);
  EXPECT_THROW(student_t(table({})), InvalidInput);
  EXPECT_THROW(dpm({.alpha = GammaPrior{-1, -1}}), InvalidInput);
}

TEST(Posterior, WeighsChainsByTheirLengths) {
  const Posterior posterior = with_traces({{1}, {}, {0, 3, 3}});
  EXPECT_EQ(posterior.pmf("count"), (std::vector{0.25, 0.25, 0.0, 0.5}));
  EXPECT_DOUBLE_EQ(posterior.mean("count"), 1.75);
  EXPECT_THROW(std::ignore = posterior.r_hat("count"), InvalidInput);
  EXPECT_THROW(std::ignore = posterior.mean("other"), InvalidInput);
}

TEST(Posterior, RHatTellsChainsThatAreStuckApart) {
  EXPECT_EQ(with_traces({{2, 2, 2, 2}, {2, 2, 2, 2}}).r_hat("count"), 1);
  EXPECT_EQ(with_traces({{2, 2, 2, 2}, {3, 3, 3, 3}}).r_hat("count"), kInfinity);
  const double rounded = 2 + 1e-13;
  EXPECT_EQ(with_traces({{2, 2, 2, 2}, std::vector(4, rounded)}).r_hat("count"), 1);
}

}  // namespace
}  // namespace dimmix
