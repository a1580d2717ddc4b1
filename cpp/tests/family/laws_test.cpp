// The laws that every family obeys.
#include "checks.hpp"
#include "family/cases.hpp"

namespace cases {
namespace {

using Numbers = std::vector<double>;

testing::AssertionResult close(ConstValues found, ConstValues expected, double tolerance = 1e-8) {
  for (std::size_t at = 0; at < expected.size(); ++at) {
    if (std::abs(found[at] - expected[at]) <= tolerance * (1 + std::abs(expected[at]))) continue;
    return testing::AssertionFailure() << found[at] << " against " << expected[at] << " at " << at;
  }
  return testing::AssertionSuccess();
}

/// Draws from p and from q agree on ∫ pq / (p + q) only if each follows its density.
template <class Draw, class LogRatio>
testing::AssertionResult bridge(Draw draw_from, LogRatio log_first_over_second) {
  std::array<checks::Average, 2> overlaps;
  for (int repeat = 0; repeat < 20'000; ++repeat) {
    for (const int side : {0, 1}) {
      const double log_ratio = log_first_over_second(draw_from(side));
      overlaps[side].add(1 / (1 + std::exp(side == 0 ? log_ratio : -log_ratio)));
    }
  }
  if (overlaps[0].estimate().mean < 0.01) {
    return testing::AssertionFailure() << "the two densities overlap too little to be compared";
  }
  return checks::agree(overlaps[0].estimate(), overlaps[1].estimate());
}

/// A family on rows that were all drawn from one cluster.
class Laws : public testing::TestWithParam<Case> {
 protected:
  static constexpr Index kRows = 45;

  Laws() : family(GetParam().blank()), truth(draw_from_prior(*family, rng)) {
    for (Index row = 0; row < kRows; ++row) append_row(*family, truth, rows, rng);
    if (GetParam().hide) GetParam().hide(rows);
    family = GetParam().on(rows);
  }

  Numbers statistics(Row first, Row last) {
    std::vector<Row> listed(last - first);
    std::iota(listed.begin(), listed.end(), first);
    Numbers sums(family->statistics_size(), first < last ? 777 : 0);
    if (first < last) family->summarise(listed, sums, scratch);
    return sums;
  }

  Numbers propose(ConstValues sums) {
    Numbers parameters(family->parameter_size());
    family->propose(sums, parameters, rng);
    return parameters;
  }

  [[nodiscard]] double reference(ConstValues parameters, Index row) const {
    const Index d = GetParam().n_columns;
    return GetParam().log_density(stored_form(*family, parameters),
                                  ConstValues(rows).subspan(row * d, d));
  }

  double evidence(ConstValues sums) {
    return sums[0] == 0 ? 0 : family->log_evidence(sums, propose(sums));
  }

  Generator rng{5};
  Scratch scratch;
  std::unique_ptr<Family> family;
  Numbers truth;
  Numbers rows;
};

INSTANTIATE_TEST_SUITE_P(EveryFamily, Laws, testing::ValuesIn(all_cases()),
                         [](const auto& test) { return test.param.name; });

TEST_P(Laws, AddingPartsGivesTheWholeAndRemovalUndoesIt) {
  for (const Row cut : {1, 7, 44}) {
    Numbers sums = statistics(0, 0);
    family->add(statistics(0, cut), sums);
    family->add(statistics(cut, kRows), sums);
    EXPECT_EQ(sums[0], kRows);
    EXPECT_TRUE(close(sums, statistics(0, kRows)));
    EXPECT_TRUE(family->subtract(statistics(cut, kRows), sums));
    EXPECT_TRUE(close(sums, statistics(0, cut)));
  }
}

TEST_P(Laws, LikelihoodIsTheProductOfTheRowsDensities) {
  const Numbers parameters = propose(statistics(0, 3));
  double sum = 0;
  for (Index row = 5; row < 30; ++row) sum += reference(parameters, row);
  EXPECT_NEAR(family->log_likelihood(statistics(5, 30), parameters), sum, 1e-9 * std::abs(sum));
}

TEST_P(Laws, DensitiesMatchThePlainFormulaForRunsAndLists) {
  constexpr Index kStride = 80;
  const Numbers other = propose(statistics(0, 2));
  const std::array components{Component{truth, -1.25}, Component{other, 3}};
  const std::vector<Row> listed{44, 3, 3, 17, 0, 31, 30, 9, 8, 7, 20, 21, 40, 2, 11, 12, 13, 43};
  for (const Rows some : {Rows(0, kRows), Rows(16, 1), Rows(5, 35), Rows(listed)}) {
    Buffer<float> out(2 * kStride);
    family->log_density(components, some, out.data(), kStride, scratch);
    for (Index c = 0; c < 2; ++c) {
      for (Index at = 0; at < some.size(); ++at) {
        const double expected =
            components[c].log_weight + reference(components[c].parameters, some[at]);
        EXPECT_NEAR(out[c * kStride + at], expected, 2e-4 + 2e-5 * std::abs(expected));
      }
    }
  }
}

TEST_P(Laws, ProposalsGivenNoRowsAreThePrior) {
  EXPECT_NEAR(family->log_proposal(statistics(0, 0), truth), family->log_prior(truth), 1e-8);
}

TEST_P(Laws, ProposalsFitTheirDensity) {
  const std::array sums{statistics(0, 3), statistics(0, 4)};
  EXPECT_TRUE(bridge([&](int side) { return propose(sums[side]); },
                     [&](const Numbers& drawn) {
                       return family->log_proposal(sums[0], drawn) -
                              family->log_proposal(sums[1], drawn);
                     }));
}

TEST_P(Laws, RowsFitTheirDensity) {
  const std::array parameters{truth, propose(statistics(0, 12))};
  const std::array stored{stored_form(*family, parameters[0]), stored_form(*family, parameters[1])};
  const auto draw = [&](int side) {
    Numbers row;
    append_row(*family, parameters[side], row, rng);
    return row;
  };
  EXPECT_TRUE(bridge(draw, [&](const Numbers& row) {
    return GetParam().log_density(stored[0], row) - GetParam().log_density(stored[1], row);
  }));
}

TEST_P(Laws, EvidenceIsPriorTimesLikelihoodOverProposal) {
  const Numbers sums = statistics(2, 20);
  const Numbers parameters = propose(sums);
  const double weight = family->log_prior(parameters) + family->log_likelihood(sums, parameters) -
                        family->log_proposal(sums, parameters);
  EXPECT_NEAR(family->log_evidence(sums, parameters), weight, 1e-7);
  if (family->is_conjugate()) {
    EXPECT_NEAR(evidence(sums), weight, 1e-7);
  }
}

// So successive predictives multiply to the evidence, and a member is scored as if taken out.
TEST_P(Laws, PredictivesAreRatiosOfEvidence) {
  constexpr Label kCluster = 2;
  constexpr Row kFirst = 3;
  const std::unique_ptr<Predictive> predictive = family->predictive();
  if (!predictive) return;
  for (const Row last : {kFirst, kFirst + 1, kFirst + 2, kFirst + 9}) {
    const Numbers sums = statistics(kFirst, last);
    alignas(64) std::array<Label, Predictive::kWindow> labels{};
    alignas(64) std::array<float, Predictive::kWindow> scores{};
    std::fill_n(labels.begin(), last - kFirst, kCluster);
    predictive->set_cluster(kCluster, sums);
    predictive->set_cluster(0, statistics(20, 30));
    predictive->set_window({kFirst, 14});
    predictive->score(kCluster, labels.data(), 0.5, -2, scores.data());
    for (Row lane = 0; lane < 14; ++lane) {
      const bool is_member = labels[lane] == kCluster;
      if (is_member && sums[0] == 1) continue;  // Samplers score a lone row as a new cluster's.
      const Numbers own = statistics(kFirst + lane, kFirst + lane + 1);
      Numbers changed = sums;
      is_member ? void(family->subtract(own, changed)) : family->add(own, changed);
      const double gain = evidence(changed) - evidence(sums);
      EXPECT_NEAR(scores[lane], is_member ? -2 - gain : 0.5 + gain, 1e-5 * (1 + std::abs(gain)));
    }
  }
}

TEST_P(Laws, MatchInvertsExpect) {
  if (family->moment_dimension() == 0) return;
  Numbers expected(family->statistics_size());
  Numbers matched(family->parameter_size());
  family->expect(truth, 0.37, expected);
  EXPECT_EQ(expected[0], 0.37);
  ASSERT_TRUE(family->match(expected, matched));
  EXPECT_TRUE(close(matched, truth));
}

TEST_P(Laws, RestoreInvertsStore) {
  Numbers restored(family->parameter_size());
  family->restore(stored_form(*family, truth), restored);
  EXPECT_TRUE(close(restored, truth));
}

TEST_P(Laws, ReorderingMovesWholeRows) {
  std::vector<Row> order(kRows);
  for (Row row = 0; row < kRows; ++row) order[row] = (row + 10) % kRows;
  const Numbers before = statistics(10, 17);
  family->reorder(order);
  EXPECT_TRUE(close(statistics(0, 7), before));
  const Component component{truth};
  Buffer<float> out(padded(1));
  family->log_density({&component, 1}, {0, 1}, out.data(), padded(1), scratch);
  EXPECT_NEAR(out[0], reference(truth, 10), 1e-3);
}

TEST_P(Laws, ACopyHasHyperparametersOfItsOwn) {
  const std::unique_ptr<Family> copy = family->clone();
  const double before = copy->log_prior(truth);
  const Component cluster{truth};
  family->update_hyperparameters({&cluster, 1}, rng);
  EXPECT_EQ(copy->log_prior(truth), before);
  copy->set_hyperparameters(family->hyperparameters());
  EXPECT_EQ(copy->log_prior(truth), family->log_prior(truth));
  EXPECT_EQ(copy->log_hyperprior(), family->log_hyperprior());
}

}  // namespace
}  // namespace cases
