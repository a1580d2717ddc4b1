#include "dimmix/summary/point_estimate.hpp"

#include <random>

#include "checks.hpp"

namespace dimmix {
namespace {

using Labels = std::vector<Label>;

/// The mean variation of information, row by row.
double expected_loss(const Labels& estimate, const std::vector<Labels>& draws) {
  double sum = 0;
  for (const Labels& draw : draws) {
    for (std::size_t row = 0; row < draw.size(); ++row) {
      double both = 0;
      for (std::size_t other = 0; other < draw.size(); ++other) {
        both += draw[other] == draw[row] && estimate[other] == estimate[row];
      }
      sum += std::log(std::ranges::count(draw, draw[row]) / both *
                      std::ranges::count(estimate, estimate[row]) / both);
    }
  }
  return sum / static_cast<double>(draws.size() * estimate.size());
}

Labels estimate_from(const std::vector<Labels>& draws) {
  return least_information_loss(LabelDraws<Label>(draws.begin(), draws.end()));
}

/// Copies of one partition, each with some rows moved at random.
std::vector<Labels> noisy_draws(const Labels& centre, double noise, std::mt19937& random) {
  std::vector<Labels> draws(25);
  for (Labels& draw : draws) {
    Labels seen;
    for (Label label : centre) {
      if (std::bernoulli_distribution(noise)(random)) label = static_cast<Label>(random() % 4);
      if (std::ranges::count(seen, label) == 0) seen.push_back(label);
      draw.push_back(static_cast<Label>(std::ranges::find(seen, label) - seen.begin()));
    }
  }
  return draws;
}

TEST(PointEstimate, IsTheBestOfAllPartitionsOrNearlySo) {
  constexpr int kCases = 120;
  const std::vector<Labels> all = checks::partitions(6);
  std::mt19937 random(1);
  int n_best = 0;
  for (int number = 0; number < kCases; ++number) {
    const auto draws = noisy_draws(all[random() % all.size()], 0.1 + 0.15 * (number % 4), random);
    double least = kInfinity;
    for (const Labels& labels : all) least = std::min(least, expected_loss(labels, draws));
    const double loss = expected_loss(estimate_from(draws), draws);
    EXPECT_LT(loss, 1.03 * least);
    n_best += loss < least + 1e-9;
  }
  EXPECT_GE(n_best, 0.95 * kCases);
}

TEST(PointEstimate, NumbersClustersByFallingSize) {
  const Labels draw{0, 1, 1, 2, 2, 2, 3};
  EXPECT_EQ(estimate_from({draw, draw}), (Labels{2, 1, 1, 0, 0, 0, 3}));
}

TEST(PointEstimate, FindsAPartitionThatNoDrawHolds) {
  Labels truth(300);
  for (std::size_t row = 0; row < truth.size(); ++row) truth[row] = (row >= 150) + (row >= 250);
  std::mt19937 random(2);
  EXPECT_EQ(estimate_from(noisy_draws(truth, 0.1, random)), truth);
}

TEST(Alignment, PairsClustersByOverlap) {
  const Labels draw{2, 2, 2, 0, 0, 1, 1, 1};
  const Labels estimate{0, 0, 0, 0, 0, 0, 1, 1};
  const Alignment alignment = align<Label>(draw, estimate);
  EXPECT_EQ(alignment.sizes, (std::vector<Index>{2, 3, 3}));
  EXPECT_EQ(alignment.homes, (Labels{0, 1, 0}));
  EXPECT_EQ(alignment.hosts, (Labels{2, 1}));
  EXPECT_NEAR(alignment.agreement[0], 5.0 / 6, 1e-12);
  EXPECT_NEAR(alignment.agreement[1], 2.0 / 3, 1e-12);
}

}  // namespace
}  // namespace dimmix
