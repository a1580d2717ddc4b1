#include "dimmix/features/state.hpp"

#include <algorithm>
#include <cmath>

#include "dimmix/core/special.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix::features {
namespace {

// A draw under a tiny shape can underflow.
constexpr double kLeastAlpha = 1e-300;

// Larger values could overflow when squared and summed.
void archive_moderate(Archive& archive, const std::string& name, Values values) {
  archive.finite(name, values);
  Archive::check(std::ranges::all_of(values, [](double x) { return std::abs(x) < 1e100; }), name);
}

void archive_positive(Archive& archive, const std::string& name, double& value) {
  archive.field(name, value);
  Archive::check(value > 0 && value < 1e100, name);
}

Column intercept_column(const LinearGaussian& family, Index n_rows) {
  return family.options().intercept ? Column::all(n_rows) : Column::none(n_rows);
}

void archive_columns(Archive& archive, State& state) {
  std::vector<std::uint64_t> words;
  for (const Column& column : std::span(state.design.columns).subspan(1)) {
    words.insert(words.end(), column.words.begin(), column.words.end());
  }
  archive.field("assignments", words);
  if (!archive.is_restoring()) return;
  const Index length = Column::n_words(state.n_rows);
  Archive::check(std::ssize(words) % length == 0, "assignments");
  const Column all = Column::all(state.n_rows);
  state.design.columns = {intercept_column(*state.family, state.n_rows)};
  for (auto first = words.begin(); first != words.end(); first += length) {
    const Column& column = state.design.columns.emplace_back(Column{{first, first + length}});
    Archive::check(column.size() > 0 && column.overlap(all) == column.size(), "assignments");
  }
  Archive::check(state.prior.law.log_v(state.n_rows, state.n_features()) > -kInfinity,
                 "assignments");
}

}  // namespace

State::State(FeaturePrior feature_prior, std::shared_ptr<const LinearGaussian> data, Index n_active,
             Generator generator)
    : prior(std::move(feature_prior)),
      family(std::move(data)),
      rng(generator),
      variances(family->first_variances()) {
  design = {{Column{}}, Matrix(1, 1), Matrix(1, n_columns())};
  Workers workers;
  extend(n_active, workers);
  draw_loadings();
}

void State::read(Index first, Index count, Matrix& out) const {
  out.assign(family->rows(first, count), count, n_columns());
  Index gap = family->gaps_before(first);
  for (Index row = 0; gap < family->gaps_before(first + count); ++row) {
    for (const Label column : family->gaps(first + row)) out(row, column) = filled[gap++];
  }
}

std::vector<double> State::sum_of(const Column& column, Workers& workers) {
  const double row_work = 2 + 0.25 * n_columns();
  const RowTasks tasks(n_rows, row_work / 2);
  // A cache line apart, so that threads do not share one.
  Matrix parts(tasks.size(), padded(n_columns(), 8));
  workers.run(tasks.size(), [&](Index task, Scratch& /*scratch*/) {
    const Values part = parts[task].first(n_columns());
    column.for_each(tasks.first(task), tasks.last(task), [&](Index row) {
      add_scaled(part, 1, family->rows(row));
      Index gap = family->gaps_before(row);
      for (const Label missing : family->gaps(row)) part[missing] += filled[gap++];
    });
  });
  std::vector<double> sum(n_columns());
  for (Index task = 0; task < tasks.size(); ++task) add_scaled(sum, 1, parts[task]);
  work += 100 + row_work * column.size() + 0.05 * n_rows * design.width();
  return sum;
}

void State::append(Column column, Workers& workers) {
  const std::vector<double> sum = sum_of(column, workers);
  design.append(std::move(column), sum);
}

void State::extend(Index n_active, Workers& workers) {
  const ConstValues added = family->rows(n_rows, n_active - n_rows);
  observed_squares += dot(added, added);
  n_rows = n_active;
  filled.resize(family->gaps_before(n_rows));
  for (Column& column : design.columns) column.words.resize(Column::n_words(n_rows));
  const Column intercept = intercept_column(*family, n_rows);
  design.replace(0, intercept, sum_of(intercept, workers));
}

Regression State::regress(const Design& of) {
  work += Regression::work(of.width(), n_columns());
  return {of, variances};
}

double State::log_prior(const Design& of) {
  double sum = prior.law.log_v(n_rows, of.n_features());
  for (Index k = 1; k < of.width(); ++k) sum += prior.law.log_column(n_rows, of.size(k));
  return sum;
}

double State::log_joint() {
  const auto count = static_cast<double>((n_rows - (design.size(0) > 0 ? 1 : 0)) * n_columns());
  double sum =
      log_prior(design) + Regression(design, variances).log_evidence() -
      0.5 * (count * (kLogTwoPi + std::log(variances.noise)) + squares() / variances.noise);
  if (prior.alpha) {
    sum += prior.alpha->shape * std::log(prior.law.alpha()) - prior.alpha->rate * prior.law.alpha();
  }
  return sum + family->log_prior(variances);
}

void State::draw_scalars() {
  // |X - ZA|² = |X|² - <A, 2 ZᵀX - ZᵀZ A>.
  Matrix pull = design.sums;
  add_product(pull, -0.5, design.gram, loadings);
  const double residual = std::max(squares() - 2 * dot(loadings.cells(), pull.cells()), 0.0);
  family->draw_noise(variances, residual, static_cast<double>(n_rows * n_columns()), rng);
  const ConstValues of_features = loadings.cells().subspan(n_columns());
  family->draw_feature(variances, dot(of_features, of_features), of_features.size(), rng);
  if (prior.alpha) {
    const double alpha = gamma_variate(rng, prior.alpha->shape + n_features()) /
                         (prior.alpha->rate + prior.law.reach(n_rows));
    prior.law.set_alpha(std::max(alpha, kLeastAlpha));
  }
  work += Regression::work(design.width(), n_columns()) + 0.3 * filled.size();
}

void State::archive(Archive& archive) {
  archive.field("rng", rng);
  archive.field("n_rows", n_rows);
  Archive::check(n_rows >= 2 && n_rows <= family->n_rows(), "n_rows");
  archive_columns(archive, *this);
  if (archive.is_restoring()) {
    design.sums.reset(design.width(), n_columns());
    loadings.reset(design.width(), n_columns());
    filled.resize(family->gaps_before(n_rows));
  }
  archive_moderate(archive, "sums", design.sums.cells());
  archive_moderate(archive, "loadings", loadings.cells());
  archive_moderate(archive, "filled", filled);
  archive_moderate(archive, "observed_squares", {&observed_squares, 1});
  archive.amount("work", work);
  if (archive.is_restoring()) design.count_overlaps();
  if (!family->options().noise_scale) archive_positive(archive, "noise", variances.noise);
  if (!family->options().feature_scale) archive_positive(archive, "feature", variances.feature);
  if (prior.alpha) {
    double alpha = prior.law.alpha();
    archive_positive(archive, "alpha", alpha);
    prior.law.set_alpha(alpha);
  }
}

}  // namespace dimmix::features
