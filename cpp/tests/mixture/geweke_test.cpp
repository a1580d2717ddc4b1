// Geweke's (2004) joint test, in the form that needs no mixing (Gandy and Scott 2020). A state that
// is simulated together with its rows is a draw from their posterior. Exact sweeps leave it one, so
// no function of the state and the rows may change on average.
#include "family/cases.hpp"
#include "mixture/harness.hpp"

namespace harness {
namespace {

using cases::Case;

struct Trial {
  Mix mix;
  Index n_rows = 6;
  Index n_repeats = 2500;
  Index n_sweeps = 4;
  bool is_dirichlet = false;
  bool many_tasks = false;
  /// The rows are rounded to this step, which the case must know.
  double step = 0;
  /// Each column is a family of its own, and keeps its latent values together.
  bool by_column = false;
};

constexpr int kMostComponents = 5;
constexpr double kConcentration = 0.7;

std::vector<Label> draw_labels(const Trial& trial, cases::Random& random) {
  const int s = std::uniform_int_distribution(1, kMostComponents)(random);
  std::vector<Label> labels;
  std::vector<double> weights;
  while (std::ssize(labels) < trial.n_rows) {
    const auto t = static_cast<Label>(weights.size());
    const double open = kConcentration * (trial.is_dirichlet ? 1 : s - t);
    const double total = std::accumulate(weights.begin(), weights.end(), open);
    double left = std::uniform_real_distribution(0.0, total)(random);
    Label label = 0;
    while (label < t && (left -= weights[label]) > 0) ++label;
    if (label == t) weights.push_back(trial.is_dirichlet ? 0 : kConcentration);
    ++weights[label];
    labels.push_back(label);
  }
  return labels;
}

std::vector<double> transposed(const std::vector<double>& rows, const Case& model) {
  std::vector<double> columns;
  for (Index column = 0; column < model.n_columns; ++column) {
    for (Index at = column; at < std::ssize(rows); at += model.n_columns) {
      columns.push_back(rows[at]);
    }
  }
  return columns;
}

MixtureState simulate(const Case& model, const Trial& trial, Family& blank, PartitionPrior prior,
                      cases::Random& random, Workers& workers) {
  Generator rng(random());
  if (model.draw_hyperparameters) blank.set_hyperparameters(model.draw_hyperparameters(random));
  const std::vector<Label> labels = draw_labels(trial, random);
  std::vector<std::vector<double>> parameters;
  std::vector<double> rows;
  for (const Label label : labels) {
    if (label == std::ssize(parameters)) parameters.push_back(cases::draw_from_prior(blank, rng));
    cases::append_row(blank, parameters[label], rows, rng);
  }
  std::vector<double> written = rows;
  if (trial.step > 0) {
    for (double& value : written) value = trial.step * std::round(value / trial.step);
  }
  if (model.hide) model.hide(written);
  MixtureState state(std::move(prior), model.on(written), rng);
  if (trial.step > 0) state.family->set_latents(trial.by_column ? transposed(rows, model) : rows);
  if (trial.many_tasks) force_many_tasks(state);
  state.assign(labels, workers);
  state.family->set_hyperparameters(blank.hyperparameters());
  for (Label label = 0; label < state.n_clusters(); ++label) {
    state[state.occupied[label]].parameters = parameters[label];
  }
  return state;
}

// Rows that are far apart in the table would agree too often if tasks shared random numbers.
void add_distant_agreement(const MixtureState& state, std::vector<double>& features) {
  const std::vector<double> latents = state.family->latents();
  const Index width = std::ssize(latents) / state.n_rows;
  double labels = 0;
  double fractions = 0;
  for (Index row = 0, far = RowTasks::kAlignment; far < state.n_rows; ++row, ++far) {
    labels += state.labels[row] == state.labels[far];
    if (width == 0) continue;
    fractions += std::remainder(latents[row * width], 1) * std::remainder(latents[far * width], 1);
  }
  features.insert(features.end(), {labels, fractions});
}

std::vector<double> features_of(const MixtureState& state) {
  const Family& family = *state.family;
  const Cluster& own = state[state.labels[0]];
  std::vector<double> features{static_cast<double>(state.n_clusters()),
                               state.n_clusters() == 1 ? 1.0 : 0.0,
                               prior_values(state)["n_components"],
                               std::log(own.size()),
                               0,
                               std::asinh(family.log_prior(own.parameters))};
  for (const Label slot : state.occupied) {
    features[4] += family.log_likelihood(state[slot].statistics, state[slot].parameters);
  }
  for (const double value : family.hyperparameters()) features.push_back(std::log(value));
  for (const double value : cases::stored_form(family, own.parameters)) {
    features.push_back(std::asinh(value));
  }
  add_distant_agreement(state, features);
  return features;
}

void expect_no_drift(const Case& model, const Trial& trial) {
  cases::Random random(7);
  Workers workers;
  const std::unique_ptr<Family> blank = model.blank();
  PartitionPrior prior(trial.is_dirichlet
                           ? PartitionLaw::dirichlet(kConcentration)
                           : PartitionLaw::finite_mixture(
                                 CountPrior::uniform(1, kMostComponents + 1), kConcentration));
  Schedule schedule = schedule_of(trial.mix, trial.n_rows);
  if (blank->moment_dimension() == 0) schedule.rates[Schedule::kJump] = 0;
  std::vector<checks::Average> changes;
  for (Index repeat = 0; repeat < trial.n_repeats; ++repeat) {
    MixtureState state = simulate(model, trial, *blank, std::move(prior), random, workers);
    const std::vector<double> before = features_of(state);
    Moves moves(state);
    for (Index sweep = 0; sweep < trial.n_sweeps; ++sweep) {
      run_sweep(state, moves, schedule, sweep, workers);
    }
    const std::vector<double> after = features_of(state);
    changes.resize(before.size());
    for (std::size_t at = 0; at < before.size(); ++at) changes[at].add(after[at] - before[at]);
    prior = std::move(state.prior);
  }
  EXPECT_GT(changes[3].estimate().error, 0) << "no row ever moved";
  for (std::size_t at = 0; at < changes.size(); ++at) {
    EXPECT_TRUE(checks::agree(changes[at].estimate(), {0, 0}))
        << model.name << ", " << trial.mix.name << ", feature " << at;
  }
}

class Geweke : public testing::TestWithParam<Case> {};

INSTANTIATE_TEST_SUITE_P(EveryFamily, Geweke, testing::ValuesIn(cases::all_cases()),
                         [](const auto& test) { return test.param.name; });

TEST_P(Geweke, BlockedDrawAndJumps) { expect_no_drift(GetParam(), {kJumps}); }
TEST_P(Geweke, SplitMerge) { expect_no_drift(GetParam(), {kSplitMerge}); }
TEST_P(Geweke, CollapsedGibbs) {
  expect_no_drift(GetParam(), {.mix = kCollapsed, .is_dirichlet = true});
}

// More than one window of rows, and more than one batch of windows.
TEST_P(Geweke, LongCollapsedPasses) {
  expect_no_drift(GetParam(), {.mix = kCollapsed, .n_rows = 75, .n_repeats = 600, .n_sweeps = 3});
}

TEST(GewekeLatents, RoundedCorrelatedColumns) {
  Mix mix = kCollapsed;
  mix.latents = 1;
  for (const Index d : {2, 3}) {
    expect_no_drift(cases::overlapping_normal(d, 1.5), {.mix = mix, .step = 1.5});
  }
}

TEST(GewekeLatents, TwoRoundedBlocksOfColumns) {
  Mix mix = kCollapsed;
  mix.latents = 1;
  const Case rounded = cases::overlapping_normal(1, 1.5);
  expect_no_drift(cases::product("Columns", {rounded, rounded}),
                  {.mix = mix, .step = 1.5, .by_column = true});
}

// Enough rows for early refusals, for the sample that screens a split, and for several tasks.
TEST(GewekeManyRows, EveryMove) {
  const Mix latents{.name = "Latents", .blocked = 1, .latents = 1};
  for (const bool is_dirichlet : {false, true}) {
    for (const Mix& mix : {kJumps, kSplitMerge, latents}) {
      const double step = mix.latents > 0 ? 1 : 0;
      expect_no_drift(cases::overlapping_normal(2, step),
                      {mix, 700, 1000, 5, is_dirichlet, true, step});
    }
  }
}

}  // namespace
}  // namespace harness
