// States that fit the data as well as the truth, and that no single flip can leave.
#include <gtest/gtest.h>

#include "dimmix/features/moves.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix::features {
namespace {

constexpr Index kRows = 2000;
constexpr Index kColumns = 20;

// Whether a row has a feature, given its two true features and a coin.
using Rule = bool (*)(bool first, bool second, bool coin);

struct Trap {
  std::string name;
  std::vector<Rule> rules;
};

class FeatureTrap : public testing::TestWithParam<Trap> {
 protected:
  // Row i has the first feature if i is odd, and the second if i / 2 is.
  static State trapped() {
    Generator rng(1);
    std::vector<double> cells;
    for (Index row = 0; row < kRows; ++row) {
      for (Index column = 0; column < kColumns; ++column) {
        const Index has = column < kColumns / 2 ? row % 2 : row / 2 % 2;
        cells.push_back(has + 0.3 * normal(rng));
      }
    }
    const auto family = std::make_shared<const LinearGaussian>(
        DataView{cells.data(), kRows, kColumns}, LinearGaussianOptions{.noise_scale = 0.3});
    State state(FeaturePrior::default_mffm(), family, kRows, rng);
    Workers workers;
    for (const Rule rule : GetParam().rules) state.append(column_of(state, rule), workers);
    return state;
  }

  static Column column_of(const State& state, Rule rule) {
    Column column = Column::none(kRows);
    for (Index row = 0; row < kRows; ++row) {
      const Index origin = state.family->origin(row);
      if (rule(origin % 2 == 1, origin / 2 % 2 == 1, origin / 4 % 2 == 1)) column.flip(row);
    }
    return column;
  }

  static bool has_feature(const State& state, Rule rule) {
    const Column truth = column_of(state, rule);
    return std::ranges::any_of(state.design.columns, [&](const Column& column) {
      const Index errors = (column ^ truth).size();
      return std::min(errors, kRows - errors) < 10;
    });
  }

  static bool escapes(Index n_jumps) {
    State state = trapped();
    Workers workers;
    for (int sweep = 0; sweep < 100; ++sweep) {
      for (Index done = 0; done < n_jumps; ++done) jump(state, workers);
      state.draw_loadings();
      blocked_rows(state, workers);
      state.draw_scalars();
    }
    return state.n_features() == 2 && has_feature(state, [](bool a, bool, bool) { return a; }) &&
           has_feature(state, [](bool, bool b, bool) { return b; });
  }
};

TEST_P(FeatureTrap, IsLeftByJumpsButNotByFlips) {
  EXPECT_FALSE(escapes(0));
  EXPECT_TRUE(escapes(4));
}

std::vector<Trap> traps() {
  const Rule first = [](bool a, bool, bool) { return a; };
  const Rule second = [](bool, bool b, bool) { return b; };
  const Rule both = [](bool a, bool b, bool) { return a && b; };
  const Rule either = [](bool a, bool b, bool) { return a || b; };
  const Rule only_first = [](bool a, bool b, bool) { return a && !b; };
  const Rule only_second = [](bool a, bool b, bool) { return b && !a; };
  const Rule half = [](bool a, bool, bool coin) { return a && coin; };
  const Rule other_half = [](bool a, bool, bool coin) { return a && !coin; };
  return {{"sum", {both, only_first, only_second}},
          {"sum_with_corrections", {either, only_first, only_second}},
          {"difference", {either, only_first, both}},
          {"duplicate", {first, first, second}},
          {"halves", {half, other_half, second}}};
}

INSTANTIATE_TEST_SUITE_P(Each, FeatureTrap, testing::ValuesIn(traps()),
                         [](const auto& named) { return named.param.name; });

}  // namespace
}  // namespace dimmix::features
