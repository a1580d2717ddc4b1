#include "dimmix/random/variates.hpp"

#include <array>

#include "checks.hpp"
#include "dimmix/core/special.hpp"

namespace dimmix {
namespace {

using checks::follow;
using checks::integrated;
using checks::repeat;
using checks::upper_tail;

TEST(Generator, StreamsDifferAndRepeat) {
  EXPECT_EQ(Generator(1, 2)(), Generator(1, 2)());
  EXPECT_NE(Generator(1, 2)(), Generator(2, 1)());
  EXPECT_NE(Generator(0, 0)(), Generator(0, 1)());
}

TEST(Variates, NormalFitsInBodyAndTail) {
  Generator rng(1);
  auto draws = repeat(2'000'000, [&] { return normal(rng); });
  EXPECT_TRUE(follow(draws, [](double z) { return upper_tail(-z); }));
  for (double& z : draws) z = std::abs(z) > 3.7;
  EXPECT_TRUE(checks::agree(checks::estimate(draws), {2 * upper_tail(3.7), 0}));
}

TEST(Variates, TruncatedNormalFitsEveryKindOfInterval) {
  Generator rng(2);
  const std::vector<std::array<double, 2>> intervals{
      {-0.1, 0.2}, {-1, 3},    {-kInfinity, 0.5}, {0, 1.8},       {2, 2.3},
      {1, 2.5},    {-9, -8.5}, {40, kInfinity},   {500, 500.001}, {-kInfinity, kInfinity}};
  for (const auto& [lower, upper] : intervals) {
    const auto cdf = integrated(std::max(lower, -10.0), std::min(upper, std::max(lower + 1, 10.0)),
                                [](double z) { return -0.5 * z * z; });
    const auto draw = [&, a = lower, b = upper] { return truncated_normal(rng, a, b); };
    EXPECT_TRUE(follow(repeat(50'000, draw), cdf)) << lower << " to " << upper;
  }
}

TEST(Variates, LogGammaFitsAtEveryShape) {
  Generator rng(3);
  for (const double shape : {0.001, 0.3, 1.0, 2.5, 400.0}) {
    const auto cdf =
        integrated(-20 / shape - 1, 8, [&](double y) { return shape * y - std::exp(y); });
    EXPECT_TRUE(follow(repeat(100'000, [&] { return log_gamma_variate(rng, shape); }), cdf))
        << shape;
  }
}

TEST(Variates, TruncatedGammaFitsFarFromItsBulk) {
  Generator rng(4);
  const std::vector<std::array<double, 4>> cases{{3, 1, 0, 0.02},       {50, 2, 0, 1},
                                                 {2, 1e6, 1e-4, 1e300}, {0.2, 3, 2, 1e300},
                                                 {5, 1, 4.9, 5.2},      {0.05, 1, 1e-9, 1e-8}};
  for (const auto& given : cases) {
    const auto [shape, rate, lower, upper] = given;
    const double first = lower > 0 ? std::log(lower) : std::log(upper) - 8;
    const auto cdf = integrated(first, std::min(std::log(upper), first + 8),
                                [&](double y) { return given[0] * y - given[1] * std::exp(y); });
    const auto draw = [&] {
      return std::log(truncated_gamma(rng, given[0], given[1], given[2], given[3]));
    };
    EXPECT_TRUE(follow(repeat(50'000, draw), cdf)) << shape << ", " << rate;
  }
}

TEST(Variates, BetaPartsFitAndSumToOne) {
  Generator rng(5);
  const auto draw = [&] {
    const auto [part, rest] = log_beta_variate(rng, 0.5, 1);
    EXPECT_NEAR(std::exp(part) + std::exp(rest), 1, 1e-12);
    return std::exp(part);
  };
  EXPECT_TRUE(follow(repeat(50'000, draw), [](double x) { return std::sqrt(x); }));
}

TEST(Variates, CategoricalNeverPicksAZeroWeight) {
  Generator rng(6);
  const auto draws = repeat(100'000, [&] {
    std::array logs{-kInfinity, 900.0, -kInfinity, 900 + std::log(3), -kInfinity};
    return static_cast<double>(categorical_from_logs(rng, logs));
  });
  EXPECT_EQ(std::ranges::count(draws, 1) + std::ranges::count(draws, 3), std::ssize(draws));
  EXPECT_TRUE(checks::agree(checks::estimate(draws), {2.5, 0}));
}

TEST(Variates, SliceStepKeepsItsTarget) {
  Generator rng(7);
  double point = 1;
  const auto step = [&] {
    return point =
               slice_step(rng, point, 0.5, [](double x) { return x > 0 ? -x / 3 : -kInfinity; });
  };
  EXPECT_TRUE(checks::agree(checks::estimate(repeat(100'000, step)), {3, 0}));
}

TEST(Special, LogGammaMatchesTheStandardLibrary) {
  for (int power = -400; power < 400; ++power) {
    const double x = std::pow(1.1, power);
    const double expected = std::lgamma(x);  // NOLINT(concurrency-mt-unsafe)
    EXPECT_NEAR(log_gamma(x), expected, 1e-14 * std::max(1.0, std::abs(expected))) << x;
  }
}

}  // namespace
}  // namespace dimmix
