#include "dimmix/process/partition_law.hpp"

#include <array>

#include "checks.hpp"
#include "dimmix/core/error.hpp"

namespace dimmix {
namespace {

PartitionLaw ordinary_law(double gamma = 1) {
  return PartitionLaw::finite_mixture(CountPrior::geometric(0.1), gamma);
}

std::array<double, 4> answers(PartitionLaw& law, Index n, Index t) {
  Generator rng(1);
  return {law.log_v(n, t), law.open_weight(n, t), law.log_open_weight(n, t),
          law.draw_n_components(n, t, rng)};
}

TEST(PartitionLaw, AnswersDoNotDependOnWhatWasAskedBefore) {
  auto used = ordinary_law(0.3);
  answers(used, 500, 4);
  used.set_concentration(1);
  Index most_slots = 0;
  // Enough pairs to fill the caches twice over.
  for (Index n = 500; n < 70'000; ++n) {
    for (const Index t : {4, 5}) {
      used.log_v(n, t);
      if (n % 100 != 0) continue;
      auto fresh = ordinary_law();
      ASSERT_EQ(answers(used, n, t), answers(fresh, n, t));
      ASSERT_EQ(answers(used, 500, t), answers(fresh, 500, t));
    }
    most_slots = std::max(most_slots, used.cache_slots());
  }
  EXPECT_LT(most_slots, 132'000);
}

TEST(PartitionLaw, CopiesAreIndependent) {
  auto law = ordinary_law();
  const auto before = answers(law, 50, 3);
  auto copy = law;
  copy.set_concentration(2);
  EXPECT_NE(answers(copy, 50, 3), before);
  EXPECT_EQ(answers(law, 50, 3), before);
}

TEST(PartitionLaw, LogOpenWeightSurvivesUnderflow) {
  // With S equal to 1 or 2, the weight is 2γ γ^(n) / (2γ)^(n), to within its own square.
  auto law = PartitionLaw::finite_mixture(CountPrior::uniform(1, 3), 200);
  double expected = std::log(400);
  for (int i = 0; i < 100'000; ++i) expected -= std::log1p(200.0 / (200 + i));
  EXPECT_EQ(law.open_weight(100'000, 1), 0);
  EXPECT_NEAR(law.log_open_weight(100'000, 1), expected, 1e-9);
}

TEST(PartitionLaw, NothingOpensBeyondTheSupport) {
  auto law = PartitionLaw::finite_mixture(CountPrior::uniform(1, 4), 1);
  Generator rng;
  EXPECT_EQ(law.open_weight(10, 3), 0);
  EXPECT_EQ(law.open_weight(10, 4), 0);
  EXPECT_EQ(law.log_v(10, 4), -kInfinity);
  EXPECT_EQ(law.draw_n_components(10, 3, rng), 3);
  EXPECT_THROW(law.draw_n_components(10, 4, rng), InvalidInput);
}

TEST(PartitionLaw, TheFirstPointCanAlwaysOpenACluster) {
  for (auto law : {ordinary_law(), PartitionLaw::finite_mixture(CountPrior::zipf(1.1), 1),
                   PartitionLaw::dirichlet(2), PartitionLaw::dirichlet(-0.2, 0.5)}) {
    EXPECT_GT(law.open_weight(1, 0), 0);
    EXPECT_LT(law.open_weight(1, 0), kInfinity);
  }
}

TEST(PartitionLaw, ARefusedConcentrationChangesNothing) {
  auto law = ordinary_law();
  for (const double gamma : {0.0, -1.0, 1e-200, kInfinity, std::nan("")}) {
    EXPECT_THROW(law.set_concentration(gamma), InvalidInput);
  }
  EXPECT_EQ(law.concentration(), 1);
}

// Compares draws of S given t with the terms of the series, for s up to `most`.
template <class Pmf>
void expect_draws_fit(CountPrior prior, Pmf pmf, double gamma, int n, int t, int most) {
  std::vector<double> below(most + 1);
  for (int s = std::max(t, 1); s <= most; ++s) {
    double term = pmf(s);
    for (int i = 0; i < n; ++i) term *= (i < t ? s - i : 1) / (gamma * s + i);
    below[s] = below[s - 1] + term;
  }
  auto law = PartitionLaw::finite_mixture(std::move(prior), gamma);
  Generator rng(3);
  Generator jitter(4);
  // Spreading each draw over its step of the distribution function makes it uniform.
  const auto levels = checks::repeat(100'000, [&] {
    const auto s = static_cast<int>(std::min<double>(law.draw_n_components(n, t, rng), most));
    return std::lerp(below[s - 1], below[s], static_cast<double>(jitter()) * 0x1p-64) / below[most];
  });
  EXPECT_TRUE(checks::follow(levels, [](double level) { return level; })) << n << ' ' << t;
}

TEST(PartitionLaw, DrawsOfComponentsFitTheirLaw) {
  const auto geometric = [](double p) { return [p](int s) { return std::pow(1 - p, s); }; };
  expect_draws_fit(CountPrior::geometric(0.1), geometric(0.1), 1, 0, 0, 1000);
  expect_draws_fit(CountPrior::geometric(0.1), geometric(0.1), 0.5, 40, 6, 1000);
  expect_draws_fit(CountPrior::geometric(0.001), geometric(0.001), 0.01, 10, 8, 50'000);
  expect_draws_fit(CountPrior::uniform(1, 3001), [](int) { return 1; }, 2, 12, 11, 3000);
  expect_draws_fit(
      CountPrior::zipf(1.1), [](int s) { return std::pow(s, -1.1); }, 1, 5, 4, 500'000);
}

TEST(PartitionLaw, DrawsReachFarIntoAHeavyTail) {
  auto law = PartitionLaw::finite_mixture(CountPrior::zipf(1.02), 1);
  Generator rng(5);
  const auto draws = checks::repeat(100'000, [&] { return law.draw_n_components(0, 0, rng); });
  constexpr double kZeta = 50.5786700410156;  // ζ(1.02)
  for (const double count : {1e5, 1e19, 1e44, 1e70}) {
    const double expected = std::pow(count, -0.02) / 0.02 / kZeta;
    const double found = std::ranges::count_if(draws, [&](double s) { return s > count; }) / 1e5;
    EXPECT_TRUE(checks::agree({found, std::sqrt(expected * (1 - expected) / 1e5)}, {expected, 0}));
  }
}

}  // namespace
}  // namespace dimmix
