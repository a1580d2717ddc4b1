// The moves are tested against enumerated posteriors in tests/test_franchise_exact.py.
#include "dimmix/franchise/franchise.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

Franchise topic_model(const PartitionLaw& law) {
  Generator rng(1);
  std::vector<Index> starts{0};
  std::vector<std::int32_t> words;
  for (Index document = 0; document < 30; ++document) {
    for (Index token = 0; token < document; ++token) {
      words.push_back(static_cast<std::int32_t>(document % 3 * 8 + uniform_index(rng, 12)));
    }
    starts.push_back(std::ssize(words));
  }
  const std::vector<std::int32_t> counts(words.size(), 2);
  const auto corpus = std::make_shared<const Corpus>(WordCounts{starts, words, counts, 30});
  const GammaPrior learned{1, 1};
  return {PartitionPrior(law, learned), GroupLaw(law, learned),
          WordEmissions(corpus, 0.1, learned)};
}

TEST(FranchiseChain, ClonesAndRestoredChainsDrawAsTheOriginal) {
  for (const PartitionLaw& law :
       {PartitionLaw::dirichlet(2), PartitionLaw::finite_mixture(CountPrior::geometric(0.1), 1)}) {
    const Franchise model = topic_model(law);
    FranchiseChain chain(model, 5);
    chain.warm_up({.count = 20});
    const auto copy = chain.clone();
    FranchiseChain restored(model, 6);
    restored.restore(chain.save());
    const std::vector<double> expected = chain.sample({.count = 200}).trace("log_joint");
    EXPECT_EQ(copy->sample({.count = 200}).trace("log_joint"), expected);
    EXPECT_EQ(restored.sample({.count = 200}).trace("log_joint"), expected);
  }
}

TEST(FranchiseChain, RefusesAStoredGeneratorThatGivesOnlyZeros) {
  const Franchise model = topic_model(PartitionLaw::dirichlet(2));
  FranchiseChain chain(model, 5);
  chain.warm_up({.count = 1});
  for (Fields fields : {FranchiseChain(model, 5).save(), chain.save()}) {
    fields.at("generator") = std::vector<std::int64_t>(4);
    EXPECT_THROW(FranchiseChain(model, 6).restore(fields), InvalidInput);
  }
}

TEST(Franchise, RefusesADiscount) {
  EXPECT_THROW(topic_model(PartitionLaw::dirichlet(1, 0.5)), InvalidInput);
}

/// One token of word 0, beside fixed counts.
struct OneToken {
  static constexpr float kSmoothing = 0.3F;
  static constexpr float kAllSmoothing = 2;
  static constexpr float kNewWeight = 0.05F;
  static constexpr Index kRoom = 160;

  OneToken(Index n_topics, bool lists) : is_listed(lists), width(n_topics) {
    for (std::int32_t topic = 0; topic < width; ++topic) {
      counts[topic] = 1 + topic % 4;
      totals[topic] = 9 + topic % 7;
      in_document[topic] = topic == label || topic % 5 == 0;
      masses[topic] = 0.2F * static_cast<float>(topic % 3);
      if (in_document[topic] == 0 && masses[topic] == 0) continue;
      places[topic] = n_offered;
      offered[n_offered++] = topic;
    }
  }

  [[nodiscard]] double weight(Index topic) const {
    const double own = topic == label;
    return (in_document[topic] - own + masses[topic]) * (counts[topic] - own + kSmoothing) /
           (totals[topic] - own + kAllSmoothing);
  }

  /// `width` stands for a new topic.
  Index draw(const kernels::Table& table, float level) {
    const std::int32_t word = 0;
    std::array<float, 2 * kRoom> scratch{};
    std::array<std::int32_t, 8> reaching{};
    const Index done = table.draw_tokens(
        {&word, &label, &level, 1, counts.data(), kRoom, totals.data(), reaching.data(),
         in_document.data(), masses.data(), is_listed ? offered.data() : nullptr, places.data(),
         is_listed ? n_offered : width, kSmoothing, kAllSmoothing, kNewWeight, scratch.data()});
    return done == 0 ? width : label;
  }

  bool is_listed;
  Index width;
  std::int32_t label = 2;
  std::int32_t n_offered = 0;
  std::array<std::int32_t, kRoom> counts{}, totals{}, in_document{}, offered{}, places{};
  std::array<float, kRoom> masses{};
};

TEST(DrawTokens, EveryBuildGivesEachTopicItsShareOfTheUniforms) {
  constexpr Index kLevels = 20'000;
  for (const kernels::Table* const* table = kernels::available(); *table != nullptr; ++table) {
    for (const Index width : {3, 16, 37, 128, 150}) {
      for (const bool lists : {false, true}) {
        const OneToken start(width, lists);
        std::vector<double> found(width + 1);
        for (Index level = 0; level < kLevels; ++level) {
          found[OneToken(start).draw(**table, static_cast<float>((level + 0.5) / kLevels))] += 1;
        }
        std::vector<double> weights(width + 1, OneToken::kNewWeight);
        for (Index topic = 0; topic < width; ++topic) weights[topic] = start.weight(topic);
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        for (Index topic = 0; topic <= width; ++topic) {
          ASSERT_NEAR(found[topic], kLevels * weights[topic] / total, weights[topic] > 0 ? 1.1 : 0)
              << (*table)->name << ", width " << width << ", topic " << topic;
        }
      }
    }
  }
}

}  // namespace
}  // namespace dimmix
