// A seed fixes a chain's draws, however the chain is run, copied or stored.
#include <random>

#include "dimmix/family/gaussian.hpp"
#include "mixture/enumeration.hpp"

namespace harness {
namespace {

constexpr Index kWarmUp = 20;
constexpr Index kDraws = 24;

struct Setting {
  Process process;
  Index n_rows;
  Index n_columns;
  Sampler sampler = Sampler::automatic;
  bool is_conjugate = true;
  double step = 0;

  [[nodiscard]] Mixture build() const {
    std::mt19937_64 random(1);
    std::vector<double> rows(n_rows * n_columns);
    for (Index cell = 0; cell < std::ssize(rows); ++cell) {
      rows[cell] = std::normal_distribution(2.5 * (cell / n_columns % 3), 1.0)(random);
      if (step > 0) rows[cell] = step * std::round(rows[cell] / step);
    }
    const RealColumns data({rows.data(), n_rows, n_columns}, {step});
    return {process.build(),
            is_conjugate ? make_family(data, GaussianPrior{})
                         : make_family(data, IndependentGaussianPrior{}),
            {sampler}};
  }
};

void append_traces(const Draws& draws, std::vector<std::vector<double>>& traces) {
  traces.resize(draws.traces.size());
  for (std::size_t at = 0; at < traces.size(); ++at) {
    std::ranges::copy(draws.traces[at].values, std::back_inserter(traces[at]));
  }
}

struct Outcome {
  std::vector<std::vector<double>> traces;
  std::vector<double> last_weights;
  Fields fields;
};

/// Runs in calls within `limits`, and passes the chain through `handle` after each.
template <class Handle>
Outcome run(const Mixture& model, Limits limits, Handle handle) {
  std::unique_ptr<Chain> chain = std::make_unique<MixtureChain>(model, 11, 2);
  while (chain->n_warmup_sweeps() < kWarmUp) {
    limits.count = kWarmUp - chain->n_warmup_sweeps();
    chain->warm_up(limits);
    handle(chain);
  }
  Outcome outcome;
  while (chain->n_draws() < kDraws) {
    limits.count = kDraws - chain->n_draws();
    append_traces(chain->sample(limits, 2), outcome.traces);
    handle(chain);
  }
  outcome.last_weights = chain->snapshot().weights;
  outcome.fields = chain->save();
  return outcome;
}

class Repeatability : public testing::TestWithParam<Setting> {
 protected:
  template <class Handle>
  void expect_unchanged(const Limits& limits, Handle handle) {
    const Outcome plain = run(model, {}, [](auto& /*chain*/) {});
    const Outcome other = run(model, limits, handle);
    EXPECT_EQ(other.traces, plain.traces);
    EXPECT_EQ(other.last_weights, plain.last_weights);
    for (const auto& [name, field] : plain.fields)
      EXPECT_TRUE(other.fields.at(name) == field) << name;
  }

  const Mixture model = GetParam().build();
  /// One round of the search, or one sweep.
  const Limits step{.work = 1};
};

INSTANTIATE_TEST_SUITE_P(
    Mixtures, Repeatability,
    testing::Values(Setting{geometric("Small", 0.1, 1), 40, 1},
                    Setting{geometric("Long", 0.1, 1), 30'000, 4},
                    Setting{learned(restaurant("Rounded", 1), 2, 2), 5000, 2, Sampler::automatic,
                            true, 1},
                    Setting{learned(dynamic(geometric("Dynamic", 0.1, 1)), 2, 2), 700, 3,
                            Sampler::blocked, false},
                    Setting{restaurant("Kept", 2, 0.3), 300, 2, Sampler::collapsed, false, 0.5}),
    [](const auto& test) { return test.param.process.name; });

TEST_P(Repeatability, WhateverTheThreads) {
  expect_unchanged({.n_threads = 3}, [](auto& /*chain*/) {});
}

TEST_P(Repeatability, HoweverTheRunIsCutAndWatched) {
  expect_unchanged(step, [](auto& chain) {
    if (!chain->is_searching()) std::ignore = chain->snapshot();
  });
}

TEST_P(Repeatability, ThroughCopies) {
  expect_unchanged(step, [](auto& chain) { chain = chain->clone(); });
}

TEST_P(Repeatability, ThroughSavingAndRestoring) {
  expect_unchanged(step, [&](auto& chain) {
    const Fields fields = chain->save();
    chain = std::make_unique<MixtureChain>(model, 99);
    chain->restore(fields);
  });
}

TEST(Chains, DifferBySeedAndByNumber) {
  const Mixture model = Setting{geometric("", 0.1, 1), 40, 1}.build();
  const auto trace = [&](std::uint64_t seed, Index number) {
    return MixtureChain(model, seed, number).sample({.count = 5}).trace("log_joint");
  };
  EXPECT_NE(trace(1, 0), trace(2, 0));
  EXPECT_NE(trace(1, 0), trace(1, 4));
}

class DamagedFields : public testing::Test {
 protected:
  DamagedFields() {
    MixtureChain chain(model, 1);
    chain.warm_up({.count = kWarmUp});
    sound = chain.save();
  }

  /// A chain that takes the fields up must be able to go on.
  [[nodiscard]] bool is_refused(const Fields& fields) const {
    MixtureChain chain(model, 2);
    try {
      chain.restore(fields);
    } catch (const InvalidInput&) {
      return true;
    }
    const Draws draws = chain.sample({.count = 3});
    EXPECT_EQ(
        std::ranges::count_if(draws.trace("log_joint"), [](double x) { return std::isfinite(x); }),
        3);
    return false;
  }

  template <class Change>
  [[nodiscard]] bool is_refused(const std::string& name, Change change) const {
    SCOPED_TRACE(name);
    Fields fields = sound;
    std::visit(change, fields.at(name));
    return is_refused(fields);
  }

  const Mixture model =
      Setting{learned(geometric("", 0.1, 1), 2, 2), 600, 2, Sampler::automatic, true, 1}.build();
  Fields sound;
};

TEST_F(DamagedFields, MissingOrOfAnotherType) {
  EXPECT_FALSE(is_refused(sound));
  for (const auto& [name, field] : sound) {
    Fields fields = sound;
    fields[name] =
        field.index() == 0 ? Field(std::vector<std::int64_t>{1}) : Field(std::vector{1.0});
    EXPECT_TRUE(is_refused(fields)) << name;
    fields.erase(name);
    EXPECT_TRUE(is_refused(fields)) << name;
  }
}

TEST_F(DamagedFields, OfTheWrongLength) {
  for (const auto& [name, field] : sound) {
    const bool shorter = is_refused(name, [](auto& items) { items.resize(items.size() / 2); });
    const bool longer = is_refused(name, [](auto& items) { items.resize(2 * items.size()); });
    EXPECT_TRUE((shorter && longer) || name == "outlying_rows") << name;
  }
}

TEST_F(DamagedFields, WithImpossibleValues) {
  for (const auto& [name, field] : sound) {
    const bool refuses_negative = is_refused(name, [](auto& items) {
      if (!items.empty()) items[0] = -1;
    });
    if (name == "labels" || name == "statistics" || name == "concentration") {
      EXPECT_TRUE(refuses_negative) << name;
    }
  }
}

TEST_F(DamagedFields, WithValuesThatWouldOverflow) {
  for (const auto& [name, field] : sound) {
    // Any bits serve as these.
    if (name == "generator" || name == "warmup_window" || name.ends_with("is_done") ||
        name == "is_settled")
      continue;
    EXPECT_TRUE(is_refused(name, []<class Item>(std::vector<Item>& items) {
      using Bounds = std::numeric_limits<Item>;
      items.at(0) = Bounds::has_infinity ? Bounds::infinity() : Bounds::max();
    })) << name;
  }
}

TEST_F(DamagedFields, WithAGeneratorThatGivesOnlyZeros) {
  EXPECT_TRUE(is_refused("generator", [](auto& items) { std::ranges::fill(items, 0); }));
}

TEST_F(DamagedFields, WithFewerComponentsThanClusters) {
  ASSERT_GT(std::ranges::max(std::get<std::vector<Label>>(sound.at("labels"))), 0);
  EXPECT_TRUE(is_refused("n_components", [](auto& items) { items[0] = 1; }));
}

TEST_F(DamagedFields, WithDrawsBeforeTheSearchHasEnded) {
  sound["most_snapshots"] = std::vector<std::int64_t>{4};
  EXPECT_TRUE(is_refused("search_is_done", [](auto& items) { items[0] = 0; }));
}

TEST_F(DamagedFields, WithValuesThatAreNotNumbers) {
  for (const auto& [name, field] : sound) {
    if (field.index() != 0) continue;
    Fields fields = sound;
    std::get<0>(fields[name]).back() = std::nan("");
    SCOPED_TRACE(name);
    EXPECT_TRUE(is_refused(fields));
  }
}

TEST_F(DamagedFields, OfAnotherModel) {
  for (const Setting& other :
       {Setting{geometric("", 0.1, 1), 599, 2}, Setting{geometric("", 0.1, 1), 600, 3}}) {
    EXPECT_THROW(MixtureChain(other.build(), 1).restore(sound), InvalidInput);
  }
}

}  // namespace
}  // namespace harness
