// One row far from ten others. Its cluster and its weight are drawn from their posterior, which is
// worked out on a grid, and must still follow it after the move for outliers.
#include <random>

#include "dimmix/family/gaussian.hpp"
#include "mixture/enumeration.hpp"

namespace harness {
namespace {

constexpr double kFar = 9;
constexpr double kTailDof = 3;
constexpr double kPrecision = 0.2;
constexpr double kDof = 4;
constexpr double kScale = 2;

/// Of the far row with this weight, after these rows of weight 1. The prior's mean is 0.
double predictive(const std::vector<double>& rows, double weight) {
  const double precision = kPrecision + static_cast<double>(rows.size());
  const double dof = kDof + static_cast<double>(rows.size());
  const double mean = std::accumulate(rows.begin(), rows.end(), 0.0) / precision;
  const double squares =
      std::inner_product(rows.begin(), rows.end(), rows.begin(), kScale) - precision * mean * mean;
  const double width = squares * (1 / weight + 1 / precision);
  return std::tgamma((dof + 1) / 2) / std::tgamma(dof / 2) / std::sqrt(width) *
         std::pow(1 + (kFar - mean) * (kFar - mean) / width, -(dof + 1) / 2);
}

TEST(OutlierGibbs, KeepsThePosteriorOfARowsClusterAndWeight) {
  const std::vector<double> near{-1.1, -0.6, -0.4, -0.1, 0, 0.2, 0.3, 0.7, 0.9, 1.4};
  // With S even on 1 and 2 and γ = 1, row 11 joins with weight 11 and opens with v(2) / v(1).
  constexpr double kJoin = 11;
  constexpr double kOpen = 1.0 / 7;
  std::vector<std::pair<Label, double>> states;
  std::vector<double> chances;
  for (int step = -900; step < 300; ++step) {
    const double weight = std::exp(0.01 * step);
    const double prior = std::pow(weight * std::exp(-weight), kTailDof / 2);
    states.insert(states.end(), {{0, weight}, {1, weight}});
    chances.insert(chances.end(), {prior * kJoin * predictive(near, weight),
                                   prior * kOpen * predictive({}, weight)});
  }

  std::vector<double> rows = near;
  rows.push_back(kFar);
  const GaussianPrior normal{Covariance::full, {0}, kPrecision, kDof, {kScale}};
  MixtureState state(tabled("", {{1, 0.5}, {2, 0.5}}, 1).build(),
                     make_family(RealColumns({rows.data(), std::ssize(rows), 1}, {0}),
                                 StudentPrior{normal, kTailDof}),
                     Generator(1));
  Workers workers;
  OutlierGibbs move;
  std::mt19937_64 random(1);
  std::discrete_distribution<std::size_t> posterior(chances.begin(), chances.end());
  std::vector<Label> labels(rows.size());
  std::vector<double> weights(rows.size(), 1);
  std::array<checks::Average, 3> changes;
  for (int repeat = 0; repeat < 100'000; ++repeat) {
    std::tie(labels.back(), weights.back()) = states[posterior(random)];
    state.family->set_latents(weights);
    state.assign(labels, workers);
    const auto features = [&] {
      const auto alone = static_cast<double>(state.n_clusters() - 1);
      const double log_weight = std::log(state.family->latents().back());
      return std::array{alone, log_weight, alone * log_weight};
    };
    const std::array before = features();
    const std::vector<double> parameters = state[0].parameters;
    move.visit(state, static_cast<Row>(near.size()), workers);
    const std::array after = features();
    ASSERT_EQ(state[0].parameters == parameters, after[0] == before[0]) << "stale parameters";
    for (std::size_t at = 0; at < changes.size(); ++at) changes[at].add(after[at] - before[at]);
  }
  for (const auto& change : changes) EXPECT_TRUE(checks::agree(change.estimate(), {0, 0}));
  EXPECT_GT(changes[0].estimate().error, 2e-4) << "the row seldom moved";
}

}  // namespace
}  // namespace harness
