#include <gtest/gtest.h>

#include "../checks.hpp"
#include "dimmix/features/feature_model.hpp"
#include "dimmix/features/moves.hpp"
#include "dimmix/random/variates.hpp"
#include "enumeration.hpp"

namespace dimmix::features {
namespace {

using enumeration::Features;
using enumeration::Table;

constexpr double kNoise = 0.6;
constexpr double kFeature = 1.1;
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct Case {
  std::string name;
  FeatureLaw law;
  enumeration::Prior prior;
  std::size_t most_features;  // beyond which the posterior is negligible
  Table data;
  bool intercept;
};

Table three_rows() { return {{1.9, -0.4}, {2.2, 1.3}, {-0.3, 1.6}}; }
Table four_rows() { return {{1.9, -0.4}, {kMissing, 1.3}, {-0.3, 1.6}, {0.1, -0.9}}; }
enumeration::Prior up_to_three() {
  return enumeration::finite([](int s) { return s <= 3 ? 0.25 : 0; }, 1.5, 0.8);
}
FeatureLaw law_up_to_three() { return FeatureLaw::finite(CountPrior::uniform(0, 4), 1.5, 0.8); }

std::vector<Case> cases() {
  const auto poisson = [](int s) { return std::pow(1.8, s) / std::tgamma(s + 1); };
  const auto geometric = [](int s) { return std::pow(0.45, s); };
  return {{"poisson", FeatureLaw::poisson(1.8, 0.7, 1.2), enumeration::finite(poisson, 0.7, 1.2),
           11, three_rows(), true},
          {"geometric", FeatureLaw::finite(CountPrior::geometric(0.55, -1), 1, 1),
           enumeration::finite(geometric, 1, 1), 12, three_rows(), false},
          {"bounded", law_up_to_three(), up_to_three(), 3, four_rows(), true},
          {"buffet", FeatureLaw::buffet(0.9), enumeration::buffet(0.9), 11, three_rows(), true}};
}

const enumeration::Average& posterior_of(int number) {
  static const std::vector<enumeration::Average> all = [] {
    std::vector<enumeration::Average> averages;
    for (const Case& one : cases()) {
      const int n = static_cast<int>(one.data.size());
      enumeration::Average& average = averages.emplace_back();
      for (const Features& features : enumeration::all_matrices(n, one.most_features)) {
        average.add(one.prior(features, n) * enumeration::likelihood(one.data, features, kNoise,
                                                                     kFeature, one.intercept),
                    enumeration::statistics(features, n));
      }
    }
    return averages;
  }();
  return all[number];
}

LinearGaussian family_of(const Table& data, LinearGaussianOptions options) {
  std::vector<double> cells;
  for (const auto& row : data) cells.insert(cells.end(), row.begin(), row.end());
  return LinearGaussian({cells.data(), std::ssize(data), std::ssize(data[0])}, options);
}

template <class Draw>
void expect_means(const enumeration::Average& expected, int n_draws, Draw draw) {
  Table series;
  for (int done = 0; done < n_draws; ++done) {
    const std::vector<double> values = draw();
    series.resize(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) series[at].push_back(values[at]);
  }
  for (std::size_t at = 0; at < series.size(); ++at) {
    const checks::Estimate found = checks::estimate(series[at]);
    EXPECT_TRUE(checks::agree(found, {expected[at], 1e-4})) << "statistic " << at;
    EXPECT_LT(found.error, 0.03) << "statistic " << at;
  }
}

Features features_of(const State& state) {
  Features features(state.n_features());
  for (Index k = 0; k < state.n_features(); ++k) {
    state.design.columns[k + 1].for_each(
        0, state.n_rows, [&](Index row) { features[k] |= 1U << state.family->origin(row); });
  }
  return features;
}

struct Move {
  std::string name;
  std::function<void(State&, Workers&)> make;
  bool is_ergodic;
  int repeats = 2;
};

std::vector<Move> moves() {
  const auto with_parents = [](Index count) {
    return [=](State& state, Workers& workers) { birth_or_death(state, count, workers); };
  };
  const auto blocked = [](double joint_share) {
    return [=](State& state, Workers& workers) {
      state.draw_loadings();
      blocked_rows(state, workers, {.joint_share = joint_share});
    };
  };
  return {
      {"collapsed", [](State& state, Workers&) { collapsed_rows(state, 0, state.n_rows); }, true},
      {"birth", with_parents(0), true},
      {"guided", guided_birth_or_death, true},
      {"split", with_parents(1), false},
      {"two_parents", with_parents(2), false},
      {"three_parents", with_parents(3), false},
      {"rebase", rebase, false, 6},
      {"complement", flip_complements, false},
      {"flips", blocked(0), false},
      {"joint", blocked(1), false}};
}

class FeatureMove : public testing::TestWithParam<std::tuple<int, int>> {};

TEST_P(FeatureMove, KeepsTheEnumeratedPosterior) {
  const auto [number, kind] = GetParam();
  const Case one = cases()[number];
  const Move move = moves()[kind];
  const auto family = std::make_shared<const LinearGaussian>(
      family_of(one.data, {kNoise, kFeature, one.intercept}));
  State state({one.law}, family, family->n_rows(), Generator(number, kind));
  Workers workers;
  expect_means(posterior_of(number), 100'000, [&] {
    if (!move.is_ergodic) birth_or_death(state, 0, workers);
    if (!state.filled.empty()) {
      state.draw_loadings();
      blocked_rows(state, workers, {.moves_features = false});
    }
    for (int repeat = 0; repeat < move.repeats; ++repeat) move.make(state, workers);
    return enumeration::statistics(features_of(state), state.n_rows);
  });
}

INSTANTIATE_TEST_SUITE_P(Each, FeatureMove,
                         testing::Combine(testing::Range(0, 4), testing::Range(0, 10)),
                         [](const auto& named) {
                           return cases()[std::get<0>(named.param)].name + "_" +
                                  moves()[std::get<1>(named.param)].name;
                         });

// The statistics of a chain's next draw, then its traces of these names.
std::vector<double> next_draw(FeatureChain& chain, int n, const std::vector<std::string>& names) {
  const Draws draws = chain.sample({.count = 1});
  const std::vector<Label> bytes = chain.snapshot().labels;
  std::vector<double> values = enumeration::statistics({bytes.begin(), bytes.end()}, n);
  for (const std::string& name : names) values.push_back(draws.trace(name)[0]);
  return values;
}

TEST(FeatureChain, EverySamplerKeepsTheEnumeratedPosterior) {
  using Kind = FeatureOptions::Sampler;
  for (int number = 0; number < 4; ++number) {
    const Case one = cases()[number];
    for (const FeatureOptions options :
         {FeatureOptions{}, {Kind::collapsed, false}, {Kind::blocked}}) {
      SCOPED_TRACE(one.name);
      const FeatureModel model({one.law}, family_of(one.data, {kNoise, kFeature, one.intercept}),
                               options);
      FeatureChain chain = model.chain(7, number);
      chain.warm_up();
      expect_means(posterior_of(number), 20'000,
                   [&] { return next_draw(chain, one.data.size(), {}); });
    }
  }
}

TEST(FeatureChain, LearnedScalesMatchQuadrature) {
  // Centred, with a root mean square of 1 over the observed cells.
  const Table data{{1.2, kMissing}, {0.4, 0.6480741}, {-1.6, -0.6480741}};
  enumeration::Average expected;
  for (const Features& features : enumeration::all_matrices(3, 3)) {
    const double prior = up_to_three()(features, 3);
    for (int i = 0; i < 125; ++i) {
      for (int j = 0; j < 31; ++j) {
        const double noise = 0.02 + 0.04 * i;
        const double feature = 0.15 * std::pow(1.2, j);
        const double precision = 1 / (feature * feature);
        const double density = std::exp(-0.5 * noise * noise - precision) * precision * precision;
        std::vector<double> values = enumeration::statistics(features, 3);
        values.insert(values.end(), {noise, feature});
        expected.add(
            prior * density * enumeration::likelihood(data, features, noise, feature, true),
            values);
      }
    }
  }
  FeatureChain chain = FeatureModel({law_up_to_three()}, family_of(data, {})).chain(3);
  chain.warm_up();
  expect_means(expected, 80'000,
               [&] { return next_draw(chain, 3, {"noise_scale", "feature_scale"}); });
}

TEST(FeatureChain, LearnedAlphaMatchesQuadrature) {
  enumeration::Average expected;
  for (const Features& features : enumeration::all_matrices(3, 11)) {
    const double likelihood =
        enumeration::likelihood(three_rows(), features, kNoise, kFeature, true);
    std::vector<double> values = enumeration::statistics(features, 3);
    values.push_back(0);
    for (int step = 0; step < 22; ++step) {
      const double alpha = 0.02 * std::pow(1.3, step);
      values.back() = alpha;
      const double density = std::pow(alpha, 4) * std::exp(-6 * alpha);
      expected.add(density * enumeration::buffet(alpha)(features, 3) * likelihood, values);
    }
  }
  const FeatureModel model({FeatureLaw::buffet(1), GammaPrior{4, 6}},
                           family_of(three_rows(), {kNoise, kFeature, true}));
  FeatureChain chain = model.chain(4);
  chain.warm_up();
  expect_means(expected, 40'000, [&] { return next_draw(chain, 3, {"alpha"}); });
}

// With no features, tasks that shared a stream would fill their gaps with the same values.
TEST(FeatureState, DrawsEachMissingCellAfresh) {
  constexpr Index kRows = 8 * RowTasks::kAlignment;
  Table data(kRows, {1, kMissing});
  data[0] = {0, 1};
  const auto family = std::make_shared<const LinearGaussian>(family_of(data, {}));
  State state({law_up_to_three()}, family, kRows, Generator(1));
  ASSERT_GT(RowTasks(kRows, blocked_row_work(state)).size(), 1);
  Workers workers;
  blocked_rows(state, workers);
  ASSERT_EQ(state.filled.size(), kRows - 1);
  EXPECT_TRUE(checks::are_distinct(state.filled));
}

// Enough rows for several words and several tasks, which enumeration cannot reach.
TEST(FeatureChain, ReturnsThePriorWhenFeaturesAreTooFaintToSee) {
  constexpr int kRows = 700;
  Generator rng;
  Table data(kRows);
  for (auto& row : data) row = checks::repeat(30, [&] { return normal(rng); });
  const FeatureModel model({FeatureLaw::poisson(2, 1, 3)}, family_of(data, {1, 1e-4, true}));
  FeatureChain chain = model.chain(5);
  chain.warm_up();
  const Draws draws = chain.sample({.count = 8000});
  std::vector<double> ones(8000);
  for (std::size_t at = 0; at < draws.sizes.size(); ++at) {
    ones[draws.size_draws[at]] += draws.sizes[at];
  }
  EXPECT_TRUE(checks::agree(checks::estimate(draws.trace("n_components")), {2, 0}));
  EXPECT_TRUE(checks::agree(checks::estimate(ones), {2 * kRows / 4.0, 0}));
  EXPECT_LT(checks::estimate(ones).error, 25);
}

}  // namespace
}  // namespace dimmix::features
