// Each move by itself, and each default mix, against the enumerated posterior of a few rows.
#include "mixture/enumeration.hpp"

#include "dimmix/family/gaussian.hpp"

namespace harness {
namespace {

constexpr Index kSweeps = 40'000;
const std::vector<double> kRows{-1.5, -1.0, 0.2, 1.4, 2.4};

// The variance is InverseGamma(kShape, kScale). The mean is normal about kMean, with a precision
// that is kPrecision, over the variance if the model is conjugate.
constexpr double kShape = 2.5;
constexpr double kScale = 1.5;
constexpr double kMean = 0.3;
constexpr double kPrecision = 0.4;
enum class Model { conjugate, independent };

std::unique_ptr<Family> family_of(Model model, const std::vector<double>& rows,
                                  const std::vector<double>& resolution = {0}) {
  RealColumns data({rows.data(), std::ssize(rows), 1}, resolution);
  if (model == Model::conjugate) {
    return make_family(
        data, GaussianPrior{Covariance::full, {kMean}, kPrecision, 2 * kShape, {2 * kScale}});
  }
  return make_family(data, IndependentGaussianPrior{
                               Covariance::full, {kMean}, {kPrecision}, 2 * kShape, {2 * kScale}});
}

double likelihood(Interval cell, double mean, double deviation) {
  if (cell.lower == cell.upper) return checks::normal_density(cell.lower, mean, deviation);
  return checks::upper_tail((cell.lower - mean) / deviation) -
         checks::upper_tail((cell.upper - mean) / deviation);
}

/// Calls `use(weight, mean, deviation)` over a grid that integrates the prior.
template <class Use>
void integrate(Model model, Use use) {
  constexpr double kStep = 0.1;
  for (int i = -35; i < 60; ++i) {
    const double variance = std::exp(kStep * i);
    const double weight =
        std::pow(kScale / variance, kShape) * std::exp(-kScale / variance) / std::tgamma(kShape);
    const double spread = std::sqrt((model == Model::conjugate ? variance : 1) / kPrecision);
    for (int j = -120; j <= 120; ++j) {
      const double z = 0.5 * kStep * j;
      use(0.5 * kStep * kStep * weight * checks::normal_density(z), kMean + spread * z,
          std::sqrt(variance));
    }
  }
}

std::vector<double> evidence_of(Model model, const std::vector<double>& rows, double step = 0) {
  std::vector<double> evidence;
  integrate(model, [&](double weight, double mean, double deviation) {
    add_point(evidence, weight, std::ssize(rows), [&](Index row) {
      return likelihood({rows[row] - step / 2, rows[row] + step / 2}, mean, deviation);
    });
  });
  return evidence;
}

void expect_exact(const Process& process, Model model, const Schedule& schedule,
                  Index n_sweeps = kSweeps) {
  static const std::array evidence{evidence_of(Model::conjugate, kRows),
                                   evidence_of(Model::independent, kRows)};
  expect_exact(process, family_of(model, kRows), evidence[static_cast<int>(model)], schedule,
               n_sweeps);
}

void expect_exact(const Process& process, Model model, const Mix& mix, Index n_sweeps = kSweeps) {
  expect_exact(process, model, schedule_of(mix, std::ssize(kRows)), n_sweeps);
}

const std::map<int, double> kHoles{{1, 0.3}, {2, 0.2}, {4, 0.3}, {7, 0.2}};

class EveryProcess : public testing::TestWithParam<Process> {};

INSTANTIATE_TEST_SUITE_P(
    Enumerated, EveryProcess,
    testing::Values(geometric("Geometric", 0.3, 1), tabled("Bounded", {{2, 0.4}, {3, 0.6}}, 2.5),
                    tabled("Holes", kHoles, 0.7), geometric("SmallGamma", 0.15, 0.05),
                    learned(geometric("LearnedGamma", 0.4, 1), 2, 2),
                    dynamic(geometric("Dynamic", 0.3, 1.5)),
                    dynamic(geometric("DynamicSmallGamma", 0.3, 0.3)),
                    dynamic(tabled("DynamicHoles", kHoles, 2)),
                    learned(dynamic(geometric("DynamicLearned", 0.4, 1)), 3, 1.5),
                    restaurant("Dirichlet", 0.8), learned(restaurant("LearnedAlpha", 1), 2, 2),
                    restaurant("PitmanYor", -0.1, 0.4),
                    learned(restaurant("PitmanYorLearned", 1, 0.3), 2, 3)),
    [](const auto& test) { return test.param.name; });

TEST_P(EveryProcess, BlockedDraw) {
  if (GetParam().discount > 0) {
    EXPECT_THROW(
        Mixture(GetParam().build(), family_of(Model::conjugate, kRows), {Sampler::blocked}),
        InvalidInput);
    return;
  }
  expect_exact(GetParam(), Model::conjugate, kBlocked);
}

TEST_P(EveryProcess, Jumps) {
  if (GetParam().discount == 0) expect_exact(GetParam(), Model::conjugate, kJumps, kSweeps / 2);
}

TEST_P(EveryProcess, CollapsedGibbs) { expect_exact(GetParam(), Model::conjugate, kCollapsed); }

TEST_P(EveryProcess, CollapsedGibbsWithParametersKept) {
  expect_exact(GetParam(), Model::independent, kCollapsed);
}

TEST_P(EveryProcess, SplitMerge) { expect_exact(GetParam(), Model::conjugate, kSplitMerge); }

TEST_P(EveryProcess, DefaultMixes) {
  constexpr Index kDraws = 10'000;
  const Process& process = GetParam();
  const Model model = process.dynamic || process.hyperprior ? Model::independent : Model::conjugate;
  const Chances chances = enumerate(process, 5, evidence_of(model, kRows));
  for (const Sampler sampler : {Sampler::automatic, Sampler::collapsed, Sampler::blocked}) {
    if (sampler == Sampler::blocked && process.discount > 0) continue;
    SCOPED_TRACE(static_cast<int>(sampler));
    MixtureChain chain(Mixture(process.build(), family_of(model, kRows), {sampler}), 2);
    chain.warm_up({.count = 256});
    Frequencies frequencies(kDraws);
    for (Index draw = 0; draw < kDraws; ++draw) {
      const Draws one = chain.sample({.count = 1});
      for (const Trace& trace : one.traces) note_trace(frequencies, trace.name, trace.values[0]);
      frequencies.note(partition_event(chain.snapshot().labels));
      frequencies.next_draw();
    }
    frequencies.expect_to_match(chances);
  }
}

const std::array kMainProcesses{geometric("Static", 0.3, 1),
                                dynamic(geometric("Dynamic", 0.3, 1.5)),
                                restaurant("Dirichlet", 0.8)};

TEST(Enumerated, MovesWithoutConjugacy) {
  for (const Process& process : kMainProcesses) {
    for (const Mix& mix : {kBlocked, kJumps, kSplitMerge}) {
      SCOPED_TRACE(process.name + mix.name);
      expect_exact(process, Model::independent, mix, kSweeps / 2);
    }
  }
}

TEST(Enumerated, PartialPasses) {
  Schedule schedule = schedule_of(kCollapsed, 2);
  schedule.outlying = {0, 3};
  for (const Process& process : kMainProcesses) {
    SCOPED_TRACE(process.name);
    for (const Model model : {Model::conjugate, Model::independent}) {
      expect_exact(process, model, schedule);
    }
  }
}

// Long enough to show a weight that is out by a few per cent.
TEST(Enumerated, LongRuns) {
  for (const Mix& mix : {kBlocked, kSplitMerge, kCollapsed}) {
    SCOPED_TRACE(mix.name);
    expect_exact(kMainProcesses[0], Model::conjugate, mix, 15 * kSweeps);
  }
}

// The prior is against a second cluster, and one row is for it by a factor of hundreds.
TEST(Enumerated, JumpsThatChangeARowsDensityGreatly) {
  const std::vector<double> rows{-0.3, 0.1, 0.2, 0.4, 5};
  std::vector<double> evidence;
  for (int at = -400; at <= 400; ++at) {
    const double mean = 0.05 * at;
    add_point(evidence, 0.05 * checks::normal_density(mean, 0, 2), std::ssize(rows),
              [&](Index row) { return checks::normal_density(rows[row], mean); });
  }
  const Mix mix{.name = "", .blocked = 1, .jumps = 40};
  for (const Process& process :
       {tabled("Wary", {{1, 0.99}, {2, 0.01}}, 1), geometric("Free", 0.5, 1)}) {
    SCOPED_TRACE(process.name);
    auto family =
        make_family(RealColumns({rows.data(), 5, 1}, {0}), KnownCovariancePrior{{1}, {0}, 0.25});
    expect_exact(process, std::move(family), evidence, schedule_of(mix, 5), kSweeps);
  }
}

// Letting such a cluster take part would bias the chain, but by too little for a run to show.
TEST(Enumerated, NoBlockedSweepStartsWithATinyCluster) {
  MixtureState state(restaurant("", 0.1).build(), family_of(Model::conjugate, kRows), Generator(1));
  Workers workers;
  state.assign(std::vector<Label>{0, 1, 2, 3, 4}, workers);
  Atoms atoms;
  for (int repeat = 0; repeat < 2000; ++repeat) {
    if (!atoms.draw(state)) continue;
    ASSERT_GT(std::ranges::min(atoms.weights), PartitionPrior::smallest_weight(5));
  }
}

// Weights are drawn only to some precision, and these processes leave many atoms below it.
TEST(Enumerated, BlockedMovesWithManyTinyAtoms) {
  for (const Process& process :
       {tabled("Static", {{39, 0.5}, {40, 0.5}}, 0.04), dynamic(geometric("Dynamic", 0.1, 1))}) {
    SCOPED_TRACE(process.name);
    expect_exact(process, Model::conjugate, kJumps, kSweeps / 2);
  }
}

// With so few rows, atoms are listed up to S = 256, or α = 32.
TEST(Enumerated, BlockedSweepFallsBackWhereAtomsAreTooMany) {
  const std::map<int, double> straddling{{2, 0.2}, {256, 0.2}, {257, 0.2}, {5000, 0.4}};
  for (const Process& process : {tabled("Static", straddling, 0.01), restaurant("Dirichlet", 33)}) {
    SCOPED_TRACE(process.name);
    for (const Model model : {Model::conjugate, Model::independent}) {
      expect_exact(process, model, kJumps, kSweeps / 4);
    }
  }
}

TEST(Enumerated, FallingBackLeavesAloneWhatItWasChosenBy) {
  const std::map<int, double> straddling{{2, 0.35}, {3, 0.35}, {300, 0.3}};
  expect_exact(dynamic(tabled("Dynamic", straddling, 12)), Model::conjugate, kBlocked, 2 * kSweeps);
  expect_exact(learned(tabled("Static", straddling, 1), 1, 4), Model::conjugate, kBlocked,
               2 * kSweeps);
}

TEST(Enumerated, RoundedRows) {
  constexpr double kStep = 3;
  const std::vector<double> rows{-3, 0, 0, 3, 3, 6};
  for (const Model model : {Model::conjugate, Model::independent}) {
    const std::vector<double> evidence = evidence_of(model, rows, kStep);
    for (Mix mix : {kJumps, kSplitMerge, kCollapsed}) {
      SCOPED_TRACE(mix.name);
      mix.latents = 0.5;
      expect_exact(kMainProcesses[0], family_of(model, rows, {kStep}), evidence,
                   schedule_of(mix, 6), kSweeps / 2);
    }
  }
}

// Censoring shows only in more rows than can be enumerated, so this has one cluster.
TEST(Enumerated, CensoredRows) {
  std::vector<double> rows{-0.31, -0.13, 0.077, 0.2345, 0.41, 0.5891, 0.7013};
  rows.insert(rows.end(), 9, -0.5);
  rows.insert(rows.end(), 6, 1.0);
  const RealColumns data({rows.data(), std::ssize(rows), 1});
  ASSERT_EQ(data.rounding()[0].censored_below, -0.5);
  ASSERT_EQ(data.rounding()[0].censored_above, 1.0);
  std::array<double, 3> sums{};
  integrate(Model::conjugate, [&](double weight, double mean, double deviation) {
    for (Index row = 0; row < std::ssize(rows); ++row) {
      weight *= likelihood(data.interval(row, 0), mean, deviation);
    }
    sums = {sums[0] + weight, sums[1] + weight * mean, sums[2] + weight * deviation};
  });
  MixtureState state(tabled("One", {{1, 1}}, 1).build(), family_of(Model::conjugate, rows, {}),
                     Generator(3));
  std::vector<double> means;
  std::vector<double> deviations;
  run_sweeps(state, schedule_of({.name = "", .latents = 1}, 22), kSweeps,
             [&](const MixtureState& now) {
               std::array<double, 2> stored{};
               now.family->store(now[now.occupied[0]].parameters, stored);
               means.push_back(stored[0]);
               deviations.push_back(std::sqrt(stored[1]));
             });
  EXPECT_TRUE(checks::agree(checks::estimate(means), {sums[1] / sums[0], 0}));
  EXPECT_TRUE(checks::agree(checks::estimate(deviations), {sums[2] / sums[0], 0}));
}

}  // namespace
}  // namespace harness
