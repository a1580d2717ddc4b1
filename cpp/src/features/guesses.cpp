#include "features/guesses.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dimmix/features/moves.hpp"
#include "dimmix/random/variates.hpp"
#include "features/row_fit.hpp"
#include "features/two_groups.hpp"

namespace dimmix::features {
namespace {

Matrix residuals_of(State& state) {
  Matrix residuals;
  Matrix has;
  state.read(0, state.n_rows, residuals);
  state.design.unpack(0, state.n_rows, has);
  add_product(residuals, -1, has, state.regress(state.design).mean());
  state.work += state.n_rows * blocked_row_work(state) / 2;
  return residuals;
}

void erase_feature(State& state, Index k) {
  state.design.erase(k);
  state.loadings.erase_row(k);
}

using Basis = std::vector<std::vector<double>>;

// A direction, less its part in the span of an orthonormal basis.
std::vector<double> apart_from(const Basis& basis, ConstValues direction) {
  std::vector<double> rest(direction.begin(), direction.end());
  for (const auto& axis : basis) add_scaled(rest, -dot(axis, rest), axis);
  return rest;
}

double length(ConstValues direction) { return std::sqrt(dot(direction, direction)); }

// The rows that lie furthest along one row, which is likelier to be chosen if it is far out.
std::vector<double> rows_like_one(const Matrix& points, const Basis& ignored, Generator& rng) {
  const Index n = points.n_rows();
  std::vector<double> values(n);
  for (Index row = 0; row < n; ++row) values[row] = std::pow(dot(points[row], points[row]), 2);
  const Index chosen = std::ranges::max(values) > 0 ? categorical(rng, values) : 0;
  const std::vector<double> seed = apart_from(ignored, points[chosen]);
  for (Index row = 0; row < n; ++row) values[row] = dot(points[row], seed);
  // Every share from one row to a half has a chance, and the large ones most.
  const double count = n / 2.0 * std::pow(n / 2.0, -std::pow(uniform(rng), 2));
  std::vector<double> sorted = values;
  const auto cut = sorted.end() - std::max<Index>(std::lround(count), 1);
  std::ranges::nth_element(sorted, cut);
  for (double& value : values) value = value >= *cut ? 1 : 0;
  return values;
}

Column draw_column(ConstValues chances, Generator& rng) {
  Column column = Column::none(std::ssize(chances));
  for (std::size_t row = 0; row < chances.size(); ++row) {
    if (uniform(rng) < chances[row]) column.flip(row);
  }
  return column;
}

// The rise in the log posterior, once a learned noise has fallen to suit the better fit. With few
// columns that fall is most of it.
double promise(State& state, const Design& larger) {
  double gain = state.regress(larger).log_evidence() - state.regress(state.design).log_evidence();
  if (!state.family->options().noise_scale) {
    const double half_cells = 0.5 * state.n_rows * state.n_columns();
    gain = -half_cells * std::log(std::max(1 - gain / half_cells, 1e-3));
  }
  return gain + state.log_prior(larger) - state.log_prior(state.design);
}

// The rows within the span of the loadings, with mean 0 and the identity for covariance.
Matrix whitened_rows(State& state) {
  const Index n = state.n_rows;
  const Index t = state.n_features();
  Matrix loadings = state.regress(state.design).mean();
  loadings.erase_row(0);
  Matrix cells;
  state.read(0, n, cells);
  Matrix points(n, t);
  add_product(points, 1, cells, loadings.transposed());
  centre(points);
  Matrix covariance(t, t);
  add_cross_product(covariance, 1.0 / n, points, points);
  for (Index k = 0; k < t; ++k) covariance(k, k) = covariance(k, k) * (1 + 1e-8) + 1e-30;
  Matrix by_feature = points.transposed();
  Cholesky(covariance).solve_lower(by_feature);
  state.work += n * blocked_row_work(state);
  return by_feature.transposed();
}

// With no intercept, a feature's rows are those on the side away from the origin.
void face_away_from_origin(State& state, Workers& workers) {
  const Column all = Column::all(state.n_rows);
  Design centred = state.design;
  centred.replace(0, all, state.sum_of(all, workers));
  const Matrix loadings = state.regress(centred).mean();
  // Turning a feature adds its loadings to the intercept, which should then vanish.
  Matrix features = loadings;
  features.erase_row(0);
  const Dictionary dictionary(features);
  Matrix products = dictionary.products;
  for (Index k = 0; k < features.n_rows(); ++k) products(k, k) += 1e-6;
  Matrix pulls(features.n_rows(), 1);
  for (Index k = 0; k < features.n_rows(); ++k) pulls(k, 0) = -dot(features[k], loadings[0]);
  const Matrix inverse = Cholesky(products).inverse();
  for (Index k = 0; k < features.n_rows(); ++k) {
    const Column turned = state.design.columns[k + 1] ^ all;
    if (dot(inverse[k], pulls.cells()) < 0.5 || turned.size() == 0) continue;
    state.design.replace(k + 1, turned, state.sum_of(turned, workers));
  }
}

}  // namespace

bool add_features(State& state, Workers& workers) {
  const Index before = state.n_features();
  Matrix residuals = residuals_of(state);
  const bool has_intercept = state.family->options().intercept;
  if (!has_intercept) centre(residuals);
  for (Index tries = 0; tries < 1 + before / 4 && state.has_room(); ++tries) {
    const TwoGroups groups = TwoGroups::in_noise(residuals, rows_like_one(residuals, {}, state.rng),
                                                 state.variances.feature, state.work);
    Column column = draw_column(groups.chances, state.rng);
    std::vector<Column> candidates{column};
    if (!has_intercept) {
      candidates.push_back(column ^ Column::all(state.n_rows));
      candidates.push_back(Column::all(state.n_rows));
    }
    // The other features have yet to adapt, so a modest loss is worth a trial.
    double best = tries == 0 ? -state.n_columns() : 0;
    std::optional<Design> chosen;
    for (const Column& candidate : candidates) {
      if (candidate.size() == 0) continue;
      Design larger = state.design;
      larger.append(candidate, state.sum_of(candidate, workers));
      const double value = promise(state, larger) + groups.entropy();
      if (value <= best) continue;
      best = value;
      chosen = std::move(larger);
    }
    if (!chosen) continue;
    state.design = std::move(*chosen);
    for (Index row = 0; row < state.n_rows; ++row) {
      add_scaled(residuals[row], groups.share - groups.chances[row], groups.gap);
    }
  }
  return state.n_features() > before;
}

bool unmix_features(State& state, Workers& workers) {
  constexpr int kStarts = 2;
  // Of a new direction's length, this share must lie outside the span of those already chosen.
  constexpr double kLeastNovelty = 0.6;
  const Index t = state.n_features();
  if (t < 2 || t > 2 * state.n_columns() || 3 * t > state.n_rows) return false;
  const Matrix points = whitened_rows(state);
  std::vector<TwoGroups> found;
  for (Index k = 1; k <= t; ++k) {
    std::vector<double> start(state.n_rows);
    state.design.columns[k].for_each(0, state.n_rows, [&](Index row) { start[row] = 1; });
    found.push_back(TwoGroups::in_whitened(points, start, state.work));
  }

  while (state.n_features() > 0) state.design.erase(state.n_features());
  Basis basis;
  while (std::ssize(basis) < t) {
    for (int start = 0; start < kStarts; ++start) {
      found.push_back(
          TwoGroups::in_whitened(points, rows_like_one(points, basis, state.rng), state.work));
    }
    std::erase_if(found, [&](const TwoGroups& groups) {
      return !(length(apart_from(basis, groups.gap)) > kLeastNovelty * length(groups.gap));
    });
    if (found.empty()) break;
    const TwoGroups& best = *std::ranges::max_element(found, {}, &TwoGroups::gain);
    std::vector<double> axis = apart_from(basis, best.gap);
    add_scaled(basis.emplace_back(t), 1 / length(axis), axis);
    const Column column = draw_column(best.chances, state.rng);
    if (column.size() > 0) state.append(column, workers);
  }
  if (!state.family->options().intercept && state.n_features() > 0) {
    face_away_from_origin(state, workers);
  }
  return true;
}

bool drop_feature(State& state, Index rank, Workers& workers) {
  const Index t = state.n_features();
  if (rank >= t) return false;
  Matrix loadings = state.loadings;
  loadings.erase_row(0);
  Matrix products = Dictionary(loadings).products;
  for (Index k = 0; k < t; ++k) products(k, k) += 1e-3 * state.variances.noise;
  const Matrix inverse = Cholesky(products).inverse();
  // What is lost grows with the feature's rows, and with its distance from the others' span.
  const auto loss = [&](Index k) {
    const auto size = static_cast<double>(state.design.size(k));
    return size * (state.n_rows - size) / inverse(k - 1, k - 1);
  };
  std::vector<Index> order(t);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::stable_sort(order, {}, loss);
  const Index k = order[rank];
  // The intercept stands for the side that most rows are on.
  Column orphans = state.design.columns[k];
  if (2 * state.design.size(k) > state.n_rows) {
    add_scaled(state.loadings[0], 1, state.loadings[k]);
    orphans = orphans ^ Column::all(state.n_rows);
  }
  erase_feature(state, k);
  if (t <= state.n_columns()) decode_rows(state, orphans, state.n_rows);
  blocked_rows(state, workers, {.favours_misfits = true});
  return true;
}

void decode_rows(State& state, const Column& rows, Index n_drawn) {
  constexpr Index kBlockRows = 256;
  const Index t = state.n_features();
  if (t == 0) return;
  Matrix loadings = state.loadings;
  loadings.erase_row(0);
  std::vector<double> shares(t);
  std::vector<double> middle(state.n_columns());
  if (state.family->options().intercept) add_scaled(middle, 1, state.loadings[0]);
  Matrix precision = Dictionary(loadings).products;
  for (Index k = 0; k < t; ++k) {
    shares[k] = (state.design.size(k + 1) + 0.5) / (n_drawn + 1);
    add_scaled(middle, shares[k], loadings[k]);
    precision(k, k) += state.variances.noise / (shares[k] * (1 - shares[k]));
  }
  Matrix decoder(state.n_columns(), t);
  add_cross_product(decoder, 1, loadings, Cholesky(precision).inverse());

  Matrix cells;
  Matrix estimates;
  for (Index from = 0; from < state.n_rows; from += kBlockRows) {
    const Index count = std::min(kBlockRows, state.n_rows - from);
    state.read(from, count, cells);
    for (Index row = 0; row < count; ++row) {
      add_scaled(cells[row], -1, middle);
      for (const Label gap : state.family->gaps(from + row)) cells(row, gap) = 0;
    }
    estimates.reset(count, t);
    add_product(estimates, 1, cells, decoder);
    for (Index row = 0; row < count; ++row) {
      for (Index k = 0; k < t && rows.has(from + row); ++k) {
        Column& column = state.design.columns[k + 1];
        if (column.has(from + row) != (shares[k] + estimates(row, k) > 0.5))
          column.flip(from + row);
      }
    }
  }
  state.design.count_overlaps();
  for (Index k = t; k > 0; --k) {
    if (state.design.size(k) == 0) erase_feature(state, k);
  }
  state.work += state.n_rows * blocked_row_work(state) / 2;
}

}  // namespace dimmix::features
