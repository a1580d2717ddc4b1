// Tiny cases cannot see a bias that grows with the rows, nor reach the shortcuts for long tables.
#include <random>

#include "dimmix/family/gaussian.hpp"
#include "mixture/enumeration.hpp"

namespace harness {
namespace {

constexpr double kMeanPrecision = 1;

std::unique_ptr<Family> unit_normals(const std::vector<double>& rows) {
  return make_family(RealColumns({rows.data(), std::ssize(rows), 1}, {0}),
                     KnownCovariancePrior{{1}, {0}, kMeanPrecision});
}

double bell(double z) { return std::exp(-0.5 * z * z); }

/// Rows on a few values, so that the likelihood is cheap. They are a little wider than one
/// cluster, which leaves it in doubt whether there are two.
struct Binned {
  std::map<double, int> counts;
  std::vector<double> rows;

  explicit Binned(double n, double deviation) {
    for (int bin = -8; bin <= 8; ++bin) {
      const double value = 0.5 * bin;
      counts[value] = static_cast<int>(std::lround(n * 0.2 / deviation * bell(value / deviation)));
      rows.insert(rows.end(), counts[value], value);
    }
    std::shuffle(rows.begin(), rows.end(), std::mt19937(1));
  }

  /// Of S = 1 against S = 2, with γ = 2.
  [[nodiscard]] double bayes_factor_of_one() const {
    constexpr double kStep = 0.025;
    constexpr int kShares = 60;
    std::vector<double> means;
    for (int at = -176; at <= 176; ++at) means.push_back(kStep * at);
    const auto mass = [](double mean) { return kStep * checks::normal_density(mean); };
    const auto likelihood = [&](double first, double second, double share) {
      double sum = 0;
      for (const auto& [x, count] : counts) {
        sum +=
            count * std::log((share * bell(x - first) + (1 - share) * bell(x - second)) / bell(x));
      }
      return std::exp(sum);
    };
    double one = 0;
    double two = 0;
    for (const double heavy : means) {
      if (std::abs(heavy) > 0.7) continue;
      one += mass(heavy) * likelihood(heavy, heavy, 0);
      for (int at = 0; at < kShares; ++at) {
        // The lighter weight is u² / 2, which resolves small ones. Its density is 12 w (1 - w).
        const double u = (at + 0.5) / kShares;
        const double share = u * u / 2;
        for (const double light : means) {
          two += 12 * share * (1 - share) * u / kShares * mass(heavy) * mass(light) *
                 likelihood(light, heavy, share);
        }
      }
    }
    return one / two;
  }
};

/// The prior is set so that S = 1 has this posterior `chance`.
void expect_integrated_posterior(double deviation, double chance, const Mix& mix, Index n_sweeps) {
  SCOPED_TRACE(testing::Message() << deviation << ", " << chance);
  const Binned data(2200, deviation);
  const double odds = chance / (1 - chance) / data.bayes_factor_of_one();
  const Process process = tabled("", {{1, odds / (1 + odds)}, {2, 1 / (1 + odds)}}, 2);
  MixtureState state(process.build(), unit_normals(data.rows), Generator(4));
  force_many_tasks(state);
  Frequencies frequencies(n_sweeps);
  run_sweeps(state, schedule_of(mix, std::ssize(data.rows)), n_sweeps,
             [&](const MixtureState& now) {
               frequencies.note(components_event(prior_values(now)["n_components"]));
               frequencies.next_draw();
             });
  frequencies.expect_to_match({{{'S', 1}, chance}, {{'S', 2}, 1 - chance}});
}

// Where the rows' evidence is strong, even a short prefix of them can refuse a jump.
TEST(ManyRows, JumpsMatchTheIntegratedPosterior) {
  expect_integrated_posterior(1.03, 0.5, kJumps, 30'000);
  expect_integrated_posterior(1.1, 0.5, kJumps, 100'000);
}

// A merge's ratio decides only where one cluster is unlikely.
TEST(ManyRows, SplitMergeMatchesTheIntegratedPosterior) {
  const Mix mix{.name = "", .blocked = 1, .split_merge = 8};
  expect_integrated_posterior(1.03, 0.5, mix, 12'000);
  expect_integrated_posterior(1, 0.03, mix, 30'000);
}

TEST(ManyRows, SamplersAgreeOnTheNumberOfClusters) {
  constexpr Index kRows = 2000;
  std::mt19937_64 random(2);
  std::vector<double> rows(kRows);
  for (Index row = 0; row < kRows; ++row) {
    rows[row] = std::normal_distribution(row % 3 == 0 ? 6.0 : 0.0, 1.0)(random);
  }
  const GaussianPrior prior{Covariance::full, {2}, 0.05, 4, {3}};
  for (const Process& process : {geometric("", 0.1, 0.3), restaurant("", 0.3)}) {
    const auto counts = [&](Sampler sampler, Index n_draws) {
      auto family = make_family(RealColumns({rows.data(), kRows, 1}, {0}), prior);
      MixtureChain chain(Mixture(process.build(), std::move(family), {sampler}), 3);
      chain.warm_up();
      return checks::estimate(chain.sample({.count = n_draws}).trace("n_clusters"));
    };
    const checks::Estimate collapsed = counts(Sampler::collapsed, 24'000);
    EXPECT_LT(collapsed.error, 0.2);
    EXPECT_TRUE(checks::agree(counts(Sampler::blocked, 24'000), collapsed));
    EXPECT_TRUE(checks::agree(counts(Sampler::automatic, 24'000), collapsed));
  }
}

}  // namespace
}  // namespace harness
