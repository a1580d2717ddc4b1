// What the shared laws leave open for normal clusters: which prior it is, and single precision.
#include "checks.hpp"
#include "dimmix/family/gaussian.hpp"
#include "family/cases.hpp"

namespace cases {
namespace {

const std::vector<double> kMean{1, -2, 0.5};
const std::vector<double> kScale{2, 0.6, -0.3, 0.6, 1, 0.2, -0.3, 0.2, 3};
constexpr double kDof = 12;

template <class Prior>
void expect_prior_moments(const Prior& prior, const std::function<double(int, int)>& of_mean) {
  const auto family = make_family(RealColumns({kMean.data(), 1, 3}), prior);
  Generator rng(1);
  std::array<checks::Average, 9> covariances;
  std::array<checks::Average, 9> spreads;
  for (int repeat = 0; repeat < 20'000; ++repeat) {
    const std::vector<double> stored = stored_form(*family, draw_from_prior(*family, rng));
    for (int at = 0; at < 9; ++at) {
      covariances[at].add(stored[3 + at]);
      spreads[at].add((stored[at / 3] - kMean[at / 3]) * (stored[at % 3] - kMean[at % 3]));
    }
  }
  for (int at = 0; at < 9; ++at) {
    EXPECT_TRUE(checks::agree(covariances[at].estimate(), {kScale[at] / (kDof - 4), 0}));
    EXPECT_TRUE(checks::agree(spreads[at].estimate(), {of_mean(at / 3, at % 3), 0}));
  }
}

TEST(NormalPriors, HaveTheStatedMoments) {
  expect_prior_moments(GaussianPrior{Covariance::full, kMean, 0.25, kDof, kScale},
                       [](int i, int j) { return 4 * kScale[3 * i + j] / (kDof - 4); });
  expect_prior_moments(IndependentGaussianPrior{Covariance::full, kMean, {1, 2, 3}, kDof, kScale},
                       [](int i, int j) { return i == j ? 1.0 / (i + 1) : 0; });
}

struct Table {
  const char* name;
  Index d;
  Covariance covariance;
  /// Of the second of two clusters. The first is standard.
  double centre;
  double deviation;
  double outlier;
};

/// The errors of each row's log density under its own cluster, or, for the outlier, relative ones.
void expect_accurate(const Table& table) {
  constexpr Index kRows = 600;
  constexpr Index kFirstCluster = 400;
  const Index d = table.d;
  Random random(3);
  std::vector<double> rows(kRows * d);
  for (Index cell = 0; cell < kRows * d; ++cell) {
    const double z = std::normal_distribution()(random);
    rows[cell] = cell < kFirstCluster * d ? z : table.centre + table.deviation * z;
  }
  rows[0] = table.outlier;
  const auto family =
      make_family(RealColumns({rows.data(), kRows, d}, {0}), GaussianPrior{table.covariance});
  for (const bool is_far : {false, true}) {
    const double deviation = is_far ? table.deviation : 1;
    std::vector<double> stored(d, is_far ? table.centre : 0);
    for (Index at = 0; at < family->stored_size() - d; ++at) {
      const bool on_diagonal = table.covariance == Covariance::diagonal || at % (d + 1) == 0;
      stored.push_back(deviation * deviation * (on_diagonal ? 1.1 : 0.1));
    }
    std::vector<double> parameters(family->parameter_size());
    family->restore(stored, parameters);
    const Component component{parameters, -family->typical_log_density()};
    Buffer<float> out(padded(kRows));
    Scratch scratch;
    family->log_density({&component, 1}, {0, kRows}, out.data(), padded(kRows), scratch);
    for (Index row = 0; row < kRows; row += 3) {
      const double expected =
          component.log_weight + normal_log_density(stored, ConstValues(rows).subspan(row * d, d));
      ASSERT_NEAR(out[row], std::max(expected, -1e30), 3e-4 + 1e-5 * std::abs(expected))
          << table.name << ", row " << row << (is_far ? ", second cluster" : ", first cluster");
    }
  }
}

TEST(NormalDensities, KeepTheirDigits) {
  using enum Covariance;
  for (const Table& table :
       {Table{"wide", 1000, diagonal, 2, 0.5, 0}, Table{"wide and full", 61, full, 2, 0.5, 0},
        Table{"far", 2, full, 300, 1, 0}, Table{"tight", 3, full, 4, 1e-5, 0},
        Table{"far and tight", 5, diagonal, 1e6, 1e-3, 0}, Table{"outlier", 4, full, 5, 1, 1e9},
        Table{"vast outlier", 2, full, 5, 1, -1e60}}) {
    expect_accurate(table);
  }
}

TEST(NormalStatistics, RemovingAFarRowAsksForARecount) {
  const std::vector<double> rows{0.1, -0.4, 0.7, 1.2, 1e9};
  const auto family =
      make_family(RealColumns({rows.data(), 5, 1}, {0}), GaussianPrior{.scale = {1}});
  const std::vector<Row> all{0, 1, 2, 3, 4};
  std::vector<double> whole(family->statistics_size());
  std::vector<double> part = whole;
  Scratch scratch;
  family->summarise(all, whole, scratch);
  family->summarise(std::span(all).last(1), part, scratch);
  EXPECT_FALSE(family->subtract(part, whole));
}

}  // namespace
}  // namespace cases
