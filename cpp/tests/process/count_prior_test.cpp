#include "dimmix/process/count_prior.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "dimmix/core/error.hpp"
#include "dimmix/process/partition_law.hpp"

namespace dimmix {
namespace {

TEST(CountPrior, HasNoMassOffItsSupport) {
  const auto prior = CountPrior::uniform(2, 1000, 1);
  EXPECT_EQ(prior.lowest(), 3);
  EXPECT_EQ(prior.highest(), 1000);
  EXPECT_DOUBLE_EQ(prior.log_pmf(1000), -std::log(998));
  for (const double count : {-1.0, 2.0, 3.5, 700.5, 1001.0, kInfinity, std::nan("")}) {
    EXPECT_EQ(prior.log_pmf(count), -kInfinity) << count;
  }
}

TEST(CountPrior, ReachesCountsBeyondAnyInteger) {
  const double expected = -2 * std::log(1e30) - std::log(std::numbers::pi * std::numbers::pi / 6);
  EXPECT_NEAR(CountPrior::zipf(2).log_pmf(1e30), expected, 1e-12);
}

TEST(CountPrior, TableKeepsItsHolesAndDropsItsEmptyEnds) {
  const std::vector<double> counts{0, 2, 3, 1e9, 2e9};
  const std::vector logs{-kInfinity, std::log(0.25), -kInfinity, std::log(0.75), -kInfinity};
  const auto prior = CountPrior::table(counts, logs);
  EXPECT_EQ(prior.lowest(), 2);
  EXPECT_EQ(prior.highest(), 1e9);
  EXPECT_EQ(prior.log_pmf(3), -kInfinity);
  EXPECT_DOUBLE_EQ(prior.log_pmf(1e9), std::log(0.75));
}

TEST(CountPrior, CallersLogPmfAgreesWithTheSameNamedFamily) {
  // 1 / (s (s + 1)) has no mean, and is the beta negative binomial with all parameters 1.
  const auto own = [](double s) { return -std::log(s) - std::log1p(s); };
  auto given = PartitionLaw::finite_mixture(CountPrior::from_log_pmf(own, 1), 0.5);
  auto named = PartitionLaw::finite_mixture(CountPrior::beta_negative_binomial(1, 1, 1, 1), 0.5);
  for (const auto& [n, t] : {std::pair{2, 1}, {3, 2}, {100, 7}, {1000, 999}, {20'000, 15'000}}) {
    EXPECT_NEAR(given.log_v(n, t), named.log_v(n, t), 1e-13 * n) << n;
    EXPECT_NEAR(given.open_weight(n, t) / named.open_weight(n, t), 1, 1e-11) << n;
  }
}

TEST(CountPrior, CallersLogPmfMayBeRagged) {
  // Half the mass on 2 and half on 5000. Given S, two points share a cluster with chance 2/(S + 1).
  const auto own = [](double s) { return s == 2 || s == 5000 ? std::log(0.5) : -kInfinity; };
  auto law = PartitionLaw::finite_mixture(CountPrior::from_log_pmf(own, 0), 1);
  EXPECT_EQ(law.count_prior()->highest(), 5000);
  EXPECT_NEAR(std::exp(law.log_prob(std::vector<Index>{2})), 1.0 / 3 + 1.0 / 5001, 1e-14);
}

TEST(CountPrior, RefusesWhatIsNoDistribution) {
  using Logs = std::vector<double>;
  const double half = std::log(0.5);
  EXPECT_THROW(CountPrior::table(Logs{}, Logs{}), InvalidInput);
  EXPECT_THROW(CountPrior::table(Logs{1, 2}, Logs{0}), InvalidInput);
  EXPECT_THROW(CountPrior::table(Logs{2, 1}, Logs{half, half}), InvalidInput);
  EXPECT_THROW(CountPrior::table(Logs{1, 2}, Logs{half, std::nan("")}), InvalidInput);
  EXPECT_THROW(CountPrior::from_log_pmf(nullptr, 1), InvalidInput);
  EXPECT_THROW(CountPrior::from_log_pmf([](double s) { return -s; }, 1), InvalidInput);
  EXPECT_THROW(CountPrior::from_log_pmf([](double) { return -3.0; }, 1), InvalidInput);
  EXPECT_THROW(CountPrior::from_log_pmf([](double) { return -kInfinity; }, 1), InvalidInput);
}

}  // namespace
}  // namespace dimmix
