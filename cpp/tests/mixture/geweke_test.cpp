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
  /// The case has learned tails, so each row is stretched by a latent weight.
  bool has_tails = false;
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

// 1 / ν, by StudentPrior's default.
double draw_heaviness(cases::Random& random) {
  constexpr std::array kDofs{3, 4, 6, 8, 12, 20, 40};
  const std::size_t at =
      std::uniform_int_distribution<std::size_t>(0, 2 * kDofs.size() - 1)(random);
  return at < kDofs.size() ? 1.0 / kDofs[at] : 0;
}

// Turns a normal row into one of Student's, and returns its weight.
double stretch(Values row, ConstValues mean, double heaviness, cases::Random& random) {
  if (heaviness == 0) return 1;
  const double weight = std::gamma_distribution(0.5 / heaviness, 2 * heaviness)(random);
  for (std::size_t at = 0; at < row.size(); ++at) {
    row[at] = mean[at] + (row[at] - mean[at]) / std::sqrt(weight);
  }
  return weight;
}

MixtureState simulate(const Case& model, const Trial& trial, Family& blank, PartitionPrior prior,
                      cases::Random& random, Workers& workers) {
  Generator rng(random());
  if (model.draw_hyperparameters) blank.set_hyperparameters(model.draw_hyperparameters(random));
  const std::vector<Label> labels = draw_labels(trial, random);
  std::vector<double> hyperparameters = blank.hyperparameters();
  if (trial.has_tails) hyperparameters.back() = draw_heaviness(random);
  std::vector<std::vector<double>> parameters;
  std::vector<double> rows;
  std::vector<double> weights;
  for (const Label label : labels) {
    if (label == std::ssize(parameters)) parameters.push_back(cases::draw_from_prior(blank, rng));
    cases::append_row(blank, parameters[label], rows, rng);
    if (!trial.has_tails) continue;
    weights.push_back(stretch(Values(rows).last(model.n_columns),
                              cases::stored_form(blank, parameters[label]), hyperparameters.back(),
                              random));
  }
  std::vector<double> written = rows;
  if (trial.step > 0) {
    for (double& value : written) value = trial.step * std::round(value / trial.step);
  }
  if (model.hide) model.hide(written);
  MixtureState state(std::move(prior), model.on(written), rng);
  if (state.family->has_latents()) {
    // Every column has latent cells, or none has.
    std::vector<double> latents = trial.by_column ? transposed(rows, model) : rows;
    if (trial.step == 0 && !model.hide) latents.clear();
    latents.insert(latents.end(), weights.begin(), weights.end());
    state.family->set_hyperparameters(hyperparameters);
    state.family->set_latents(latents);
  }
  if (trial.many_tasks) force_many_tasks(state);
  state.assign(labels, workers);
  state.family->set_hyperparameters(hyperparameters);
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
  for (const double value : family.hyperparameters())
    features.push_back(value > 0 ? std::log(value) : 0);
  double squared_sizes = 0;
  for (const Label slot : state.occupied) squared_sizes += std::pow(state[slot].size(), 2);
  double latent_spread = 0;
  for (const double value : family.latents()) latent_spread += std::log(std::abs(value));
  features.insert(features.end(), {squared_sizes, latent_spread});
  for (const double value : cases::stored_form(family, own.parameters)) {
    features.push_back(std::asinh(value));
  }
  add_distant_agreement(state, features);
  return features;
}

/// `run(state, workers)` gives some features before and after it moves the state.
template <class Run>
std::vector<checks::Average> expect_no_drift(const Case& model, const Trial& trial, Run run) {
  cases::Random random(7);
  Workers workers;
  const std::unique_ptr<Family> blank = model.blank();
  PartitionPrior prior(trial.is_dirichlet
                           ? PartitionLaw::dirichlet(kConcentration)
                           : PartitionLaw::finite_mixture(
                                 CountPrior::uniform(1, kMostComponents + 1), kConcentration));
  std::vector<checks::Average> changes;
  for (Index repeat = 0; repeat < trial.n_repeats; ++repeat) {
    MixtureState state = simulate(model, trial, *blank, std::move(prior), random, workers);
    const auto [before, after] = run(state, workers);
    changes.resize(before.size());
    for (std::size_t at = 0; at < before.size(); ++at) changes[at].add(after[at] - before[at]);
    prior = std::move(state.prior);
  }
  for (std::size_t at = 0; at < changes.size(); ++at) {
    EXPECT_TRUE(checks::agree(changes[at].estimate(), {0, 0}))
        << model.name << ", " << trial.mix.name << ", feature " << at;
  }
  return changes;
}

void expect_no_drift(const Case& model, const Trial& trial) {
  Schedule schedule = schedule_of(trial.mix, trial.n_rows);
  if (model.blank()->moment_dimension() == 0) schedule.rates[Schedule::kJump] = 0;
  const auto changes = expect_no_drift(model, trial, [&](MixtureState& state, Workers& workers) {
    const std::vector<double> before = features_of(state);
    Moves moves(state);
    for (Index sweep = 0; sweep < trial.n_sweeps; ++sweep) {
      run_sweep(state, moves, schedule, sweep, workers);
    }
    return std::pair(before, features_of(state));
  });
  EXPECT_GT(changes[3].estimate().error, 0) << "no row ever moved";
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

std::vector<double> features_of(const Family& family, const Atoms& atoms) {
  std::vector<double> features{static_cast<double>(atoms.size()), 0};
  for (const Component& atom : atoms.components)
    features[1] += std::asinh(family.log_prior(atom.parameters));
  for (const double value : family.hyperparameters()) features.push_back(std::log(value));
  return features;
}

// The rest of a sweep draws the parameters and hyperparameters again, which would hide a fault.
TEST(GewekeJumps, RedrawHyperparametersThatSuitEveryAtom) {
  for (const Case& model : cases::all_cases()) {
    if (!model.draw_hyperparameters) continue;
    const auto changes = expect_no_drift(
        model, {.mix = kJumps, .n_rows = 2}, [](MixtureState& state, Workers& workers) {
          Moves moves(state);
          const bool has_atoms = moves.atoms.draw(state);
          const std::vector<double> before = features_of(*state.family, moves.atoms);
          if (has_atoms) moves.jumps.run(state, moves.atoms, 16, workers);
          return std::pair(before, features_of(*state.family, moves.atoms));
        });
    EXPECT_GT(changes[2].estimate().error, 0) << model.name << " never redrew them";
  }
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

TEST(GewekeLatents, HeavyTailsUnderEveryMove) {
  for (Mix mix : {kJumps, kSplitMerge, kCollapsed}) {
    mix.latents = 1;
    expect_no_drift(cases::overlapping_student(2), {.mix = mix, .n_rows = 12, .has_tails = true});
  }
}

// Enough rows that some clusters guide the weight, and others do not.
TEST(GewekeLatents, OutliersMoveWithTheirWeights) {
  for (const bool is_dirichlet : {false, true}) {
    expect_no_drift(cases::overlapping_student(2), {.mix = {.name = "Outliers", .outliers = 30},
                                                    .n_rows = 20,
                                                    .n_sweeps = 2,
                                                    .is_dirichlet = is_dirichlet,
                                                    .has_tails = true});
  }
}

TEST(GewekeLatents, HeavyTailsWithRoundedCells) {
  Mix mix = kCollapsed;
  mix.latents = 1;
  expect_no_drift(cases::overlapping_student(2, 4),
                  {.mix = mix, .n_rows = 12, .step = 4, .has_tails = true});
}

// Only the incomplete rows move, so no other move can make up for a fault in theirs.
TEST(GewekeLatents, MissingCells) {
  Trial trial{.mix = {.name = "Latents", .latents = 1}, .n_rows = 12, .n_repeats = 10'000};
  expect_no_drift(cases::with_holes(cases::overlapping_normal(3)), trial);
  trial.has_tails = true;
  expect_no_drift(cases::with_holes(cases::overlapping_student(3)), trial);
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
