// The families of codes and counts against enumerated posteriors, with and without missing cells.
// Every evidence here comes from quadrature over the parameters.
#include "dimmix/family/categorical.hpp"
#include "dimmix/family/columns.hpp"
#include "dimmix/family/multinomial.hpp"
#include "dimmix/family/poisson.hpp"
#include "mixture/enumeration.hpp"

namespace harness {
namespace {

using Numbers = std::vector<double>;

constexpr Index kRows = 5;
constexpr double kHole = std::numeric_limits<double>::quiet_NaN();
constexpr double kConcentration = 2;
constexpr double kShape = 1.5;
constexpr double kRate = 0.4;

struct Model {
  std::unique_ptr<Family> family;
  Numbers evidence;
};

DataView view(const Numbers& cells) { return {cells.data(), kRows, std::ssize(cells) / kRows}; }

double factorial(double count) { return std::tgamma(count + 1); }

/// Multiplies in the evidence of something that is independent within a cluster.
void multiply(Numbers& evidence, const Numbers& factor) {
  evidence.resize(factor.size(), 1);
  std::ranges::transform(evidence, factor, evidence.begin(), std::multiplies{});
}

Numbers normalised(Numbers evidence) {
  const double prior_mass = evidence[0];
  for (double& value : evidence) value /= prior_mass;
  return evidence;
}

/// Integrates over three probabilities.
template <class Likelihood>
Numbers over_simplex(Likelihood likelihood) {
  constexpr int kSteps = 100;
  Numbers evidence;
  for (int i = 0; i < kSteps; ++i) {
    for (int j = 0; j < kSteps; ++j) {
      const double u = (i + 0.5) / kSteps;
      const double v = (j + 0.5) / kSteps;
      const std::array p{u, (1 - u) * v, (1 - u) * (1 - v)};
      add_point(evidence, (1 - u) * std::pow(p[0] * p[1] * p[2], kConcentration - 1), kRows,
                [&](Index row) { return likelihood(row, p); });
    }
  }
  return normalised(evidence);
}

Model classes(const Numbers& codes) {
  const DataView data = view(codes);
  const std::vector<ColumnScale> scales(data.n_columns, {1, 1, 0, 2, 1, 1});
  Model model{make_family(data, scales, CategoricalPrior{kConcentration}), {}};
  for (Index column = 0; column < data.n_columns; ++column) {
    multiply(model.evidence, over_simplex([&](Index row, const auto& p) {
               const double code = data.at(row, column);
               return std::isnan(code) ? 1 : p[static_cast<Index>(code)];
             }));
  }
  return model;
}

Model words(const Numbers& counts) {
  const DataView data = view(counts);
  return {make_family(data, MultinomialPrior{kConcentration}),
          over_simplex([&](Index row, const auto& p) {
            double seen = 0;
            for (const Index word : {0, 1, 2}) seen += std::isnan(data.at(row, word)) ? 0 : p[word];
            double total = 0;
            double chance = 1;
            for (const Index word : {0, 1, 2}) {
              const double count = data.at(row, word);
              if (std::isnan(count)) continue;
              chance *= std::pow(p[word] / seen, count) / factorial(count);
              total += count;
            }
            return chance * factorial(total);
          })};
}

Model events(const Numbers& counts) {
  const DataView data = view(counts);
  const std::vector<ColumnScale> scales(data.n_columns, {1, 1, 0, 2, 1, 1});
  Model model{make_family(data, scales, PoissonPrior{{kShape}, {kRate}}), {}};
  for (Index column = 0; column < data.n_columns; ++column) {
    Numbers evidence;
    for (int step = -300; step < 100; ++step) {
      const double mean = std::exp(0.05 * step);
      add_point(evidence, std::pow(mean, kShape) * std::exp(-kRate * mean), kRows, [&](Index row) {
        const double x = data.at(row, column);
        return std::isnan(x) ? 1 : std::pow(mean, x) * std::exp(-mean) / factorial(x);
      });
    }
    multiply(model.evidence, normalised(evidence));
  }
  return model;
}

Model beside(Model first, Model second) {
  multiply(first.evidence, second.evidence);
  std::vector<std::unique_ptr<Family>> families;
  families.push_back(std::move(first.family));
  families.push_back(std::move(second.family));
  return {make_columns(std::move(families)), first.evidence};
}

void expect_exact_moves(const Model& model) {
  for (const Mix& mix : {kBlocked, kJumps, kSplitMerge, kCollapsed}) {
    SCOPED_TRACE(mix.name);
    expect_exact(mix.collapsed > 0 ? restaurant("", 0.8) : geometric("", 0.3, 1),
                 model.family->clone(), model.evidence, schedule_of(mix, kRows),
                 mix.jumps > 0 ? 10'000 : 30'000);
  }
}

const Numbers kCodes{0, 0, 0, 0, 0, 0, 0, 1, 2, 2, 1, 2, 2, 1, 1};
const Numbers kCodesWithHoles{0, 0, 0, 0, kHole, 0, kHole, kHole, kHole, 2, 1, 2, 2, 1, kHole};
const Numbers kWords{5, 1, 0, 3, 0, 1, 0, 0, 0, 1, 4, 2, 2, 9, 7};
const Numbers kWordsWithHoles{5, 1, kHole, kHole, 0, 6, kHole, kHole, kHole, 1, 4, 2, 2, kHole, 7};
const Numbers kEvents{0, 1, 1, 3, 2, 2, 5, 4, 7, 1};
const Numbers kEventsWithHoles{0, 1, 1, kHole, kHole, kHole, kHole, 4, 7, 1};

TEST(EnumeratedCounts, Categorical) { expect_exact_moves(classes(kCodes)); }
TEST(EnumeratedCounts, CategoricalWithHoles) { expect_exact_moves(classes(kCodesWithHoles)); }
TEST(EnumeratedCounts, Multinomial) { expect_exact_moves(words(kWords)); }
TEST(EnumeratedCounts, MultinomialWithHoles) { expect_exact_moves(words(kWordsWithHoles)); }
TEST(EnumeratedCounts, Poisson) { expect_exact_moves(events(kEvents)); }
TEST(EnumeratedCounts, PoissonWithHoles) { expect_exact_moves(events(kEventsWithHoles)); }

TEST(EnumeratedCounts, Columns) { expect_exact_moves(beside(classes(kCodes), events(kEvents))); }

TEST(EnumeratedCounts, ColumnsWithHoles) {
  expect_exact_moves(beside(events(kEventsWithHoles), words(kWordsWithHoles)));
}

// Partitions say little about the parameters, so this checks the draws of those by themselves.
TEST(EnumeratedCounts, OneClusterOfWordsWithHoles) {
  const Model model = words(kWordsWithHoles);
  const Family& family = *model.family;
  Scratch scratch;
  Generator rng(2);
  Numbers statistics(family.statistics_size());
  Numbers parameters(family.parameter_size());
  family.summarise(std::vector<Row>{0, 1, 2, 3}, statistics, scratch);
  Numbers last_row(statistics.size());
  family.summarise(std::vector<Row>{4}, last_row, scratch);

  const auto weights = checks::repeat(20'000, [&] {
    family.propose(statistics, parameters, rng);
    return std::exp(family.log_evidence(statistics, parameters)) / model.evidence[0b01111];
  });
  EXPECT_TRUE(checks::agree(checks::estimate(weights), {1, 1e-3}));
  const auto predictions = checks::repeat(20'000, [&] {
    family.update(statistics, parameters, rng);
    return std::exp(family.log_likelihood(last_row, parameters));
  });
  EXPECT_TRUE(checks::agree(checks::estimate(predictions),
                            {model.evidence[0b11111] / model.evidence[0b01111], 1e-4}));
}

}  // namespace
}  // namespace harness
