// Moves of whole columns, judged with the loadings summed out.
//
// The prior is on ordered columns, and is the same in every order. A birth may thus be read as
// taking one of t + 1 places at random, which cancels the reverse move's choice of a victim.
#include <algorithm>
#include <cmath>

#include "dimmix/core/special.hpp"
#include "dimmix/features/moves.hpp"
#include "features/odds.hpp"

namespace dimmix::features {
namespace {

// `log_hastings` is that of the reverse proposal's probability over this one's.
void offer(State& state, Design& proposed, double log_hastings) {
  const auto log_posterior = [&](const Design& design) {
    return state.log_prior(design) + state.regress(design).log_evidence();
  };
  if (accept(state.rng, log_posterior(proposed) - log_posterior(state.design) + log_hastings)) {
    state.design = std::move(proposed);
  }
}

// Returns false if that would leave feature k with no rows.
bool flip_rows(State& state, Design& design, Index k, const Column& rows, Workers& workers) {
  Column flipped = design.columns[k] ^ rows;
  if (flipped.size() == 0) return false;
  const std::vector<double> sum = state.sum_of(flipped, workers);
  design.replace(k, std::move(flipped), sum);
  return true;
}

std::vector<Index> choose_features(Generator& rng, const Design& design, Index count) {
  std::vector<Index> features;
  design.shuffle_features(rng, features);
  features.resize(count);
  return features;
}

// How many of a cell's rows a newborn takes: none, all, or any number, evenly or evenly in its log.
struct Take {
  static constexpr double kNone = 0.3;
  static constexpr double kAll = 0.2;
  static constexpr double kEven = 0.25;
  static constexpr double kFew = 0.25;

  static Index draw(Generator& rng, Index size) {
    const double kind = uniform(rng);
    if (kind < kNone) return 0;
    if (kind < kNone + kAll) return size;
    if (kind < kNone + kAll + kEven) return uniform_index(rng, size + 1);
    return std::min(static_cast<Index>(std::pow(size + 1.0, uniform(rng))), size);
  }

  // Of one particular set of `count` rows.
  static double log_probability(Index count, Index size) {
    const double few = count == 0 ? 0 : std::log1p(1.0 / count) / std::log1p(size);
    const double mass =
        (count == 0 ? kNone : 0) + (count == size ? kAll : 0) + kEven / (size + 1) + kFew * few;
    return std::log(mass * (size + 1)) + log_beta(count + 1, size - count + 1);
  }
};

// The rows, grouped by their pattern of these features. No group is empty.
std::vector<Column> cells_of(const Design& design, std::span<const Index> parents, Index n_rows) {
  std::vector<Column> cells{Column::all(n_rows)};
  for (const Index parent : parents) {
    for (std::size_t at = cells.size(); at-- > 0;) {
      cells.push_back(cells[at] & design.columns[parent]);
      cells[at] = cells[at] ^ cells.back();
    }
  }
  std::erase_if(cells, [](const Column& cell) { return cell.size() == 0; });
  return cells;
}

Column draw_newborn(State& state, const std::vector<Column>& cells) {
  Column newborn = Column::none(state.n_rows);
  for (const Column& cell : cells) {
    Index left = cell.size();
    Index wanted = Take::draw(state.rng, left);
    if (wanted == 0) continue;
    state.work += 3.0 * left;
    cell.for_each(0, state.n_rows, [&](Index row) {
      if (uniform_index(state.rng, left--) >= wanted) return;
      newborn.flip(row);
      --wanted;
    });
  }
  return newborn;
}

double log_newborn(const Column& newborn, const std::vector<Column>& cells) {
  double sum = 0;
  for (const Column& cell : cells) sum += Take::log_probability(newborn.overlap(cell), cell.size());
  return sum;
}

// Takes the rows in turn from a random one, and puts each in or out of a new feature by how its
// residual under `without` resembles those before it. Returns the log probability of `newborn`,
// which it first draws if `is_birth`.
double allocate(State& state, const Design& without, Column& newborn, bool is_birth) {
  constexpr Index kBlockRows = 64;
  const Matrix loadings = state.regress(without).mean();
  const Index n = state.n_rows;
  const Index d = state.n_columns();
  const double ridge = state.variances.noise / state.variances.feature;
  // The two groups' means are shrunk toward 0, the outsiders' the more: they may be nearly all.
  const std::array<double, 2> prior_counts{8 * ridge, ridge};
  std::array<double, 2> counts{};
  Matrix sums(2, d);
  Matrix has;
  Matrix residuals;
  double log_probability = 0;
  Index first = uniform_index(state.rng, n);
  for (Index done = 0, count = 0; done < n; done += count, first = (first + count) % n) {
    count = std::min({kBlockRows, n - done, n - first});
    without.unpack(first, count, has);
    state.read(first, count, residuals);
    add_product(residuals, -1, has, loadings);
    for (Index row = 0; row < count; ++row) {
      const ConstValues residual = residuals[row];
      const double squares = dot(residual, residual);
      std::array<double, 2> variances{};
      std::array<double, 2> distances{};
      for (const int side : {0, 1}) {
        const double shrink = 1 / (counts[side] + prior_counts[side]);
        variances[side] = 1 + shrink;
        distances[side] = squares + shrink * (shrink * dot(sums[side], sums[side]) -
                                              2 * dot(sums[side], residual));
      }
      const double log_odds = std::log((counts[1] + 1) / (counts[0] + 1)) -
                              0.5 * (d * std::log(variances[1] / variances[0]) +
                                     (distances[1] / variances[1] - distances[0] / variances[0]) /
                                         state.variances.noise);
      if (is_birth && happens(state.rng, log_odds)) newborn.flip(first + row);
      const int side = newborn.has(first + row) ? 1 : 0;
      log_probability -= softplus(side == 1 ? -log_odds : log_odds);
      ++counts[side];
      add_scaled(sums[side], 1, residual);
    }
  }
  state.work += n * (50 + d * (1.2 + 0.1 * without.width()));
  return log_probability;
}

}  // namespace

double jump_work(const State& state) {
  return 1000 + 2 * Regression::work(state.design.width(), state.n_columns()) +
         state.n_rows * (4 + 0.25 * state.n_columns() + 0.1 * state.design.width());
}

void flip_complements(State& state, Workers& workers) {
  Design& design = state.design;
  const Index n = state.n_rows;
  const Column all = Column::all(n);
  if (design.size(0) == 0) {
    // With no intercept the likelihood changes, so one offer a sweep is all that it is worth.
    if (design.n_features() == 0) return;
    Design proposed = design;
    const Index k = 1 + uniform_index(state.rng, design.n_features());
    if (flip_rows(state, proposed, k, all, workers)) offer(state, proposed, 0);
    return;
  }
  const FeatureLaw& law = state.prior.law;
  for (Index k = 1; k < design.width(); ++k) {
    const Index size = design.size(k);
    if (size == n || !happens(state.rng, law.log_column(n, n - size) - law.log_column(n, size))) {
      continue;
    }
    std::vector<double> sum(design.sums[0].begin(), design.sums[0].end());
    add_scaled(sum, -1, design.sums[k]);
    design.replace(k, design.columns[k] ^ all, sum);
    state.work += 200 + 0.03 * n * design.width();
  }
}

void rebase(State& state, Workers& workers) {
  if (state.n_features() < 2) return;
  const std::vector<Index> pair = choose_features(state.rng, state.design, 2);
  Design proposed = state.design;
  if (flip_rows(state, proposed, pair[0], state.design.columns[pair[1]], workers)) {
    offer(state, proposed, 0);
  }
}

void birth_or_death(State& state, Index n_parents, Workers& workers) {
  const bool is_birth = uniform(state.rng) < 0.5;
  const Index n_chosen = n_parents + (is_birth ? 0 : 1);
  if (state.n_features() < n_chosen || (is_birth && !state.has_room())) return;
  const std::vector<Index> chosen = choose_features(state.rng, state.design, n_chosen);
  const auto parents = std::span(chosen).first(n_parents);

  // The cells are those of the state that lacks the feature.
  std::vector<Column> cells;
  if (is_birth) cells = cells_of(state.design, parents, state.n_rows);
  const Column rows = is_birth ? draw_newborn(state, cells) : state.design.columns[chosen.back()];
  if (rows.size() == 0) return;
  Design proposed = state.design;
  for (const Index parent : parents) {
    if (!flip_rows(state, proposed, parent, rows, workers)) return;
  }
  if (is_birth) {
    proposed.append(rows, state.sum_of(rows, workers));
    return offer(state, proposed, -log_newborn(rows, cells));
  }
  cells = cells_of(proposed, parents, state.n_rows);
  proposed.erase(chosen.back());
  offer(state, proposed, log_newborn(rows, cells));
}

void guided_birth_or_death(State& state, Workers& workers) {
  const bool is_birth = uniform(state.rng) < 0.5;
  if (is_birth ? !state.has_room() : state.n_features() == 0) return;
  Design proposed = state.design;
  if (is_birth) {
    Column rows = Column::none(state.n_rows);
    const double log_probability = allocate(state, state.design, rows, true);
    if (rows.size() == 0) return;
    proposed.append(rows, state.sum_of(rows, workers));
    return offer(state, proposed, -log_probability);
  }
  const Index k = 1 + uniform_index(state.rng, state.n_features());
  Column rows = proposed.columns[k];
  proposed.erase(k);
  offer(state, proposed, allocate(state, proposed, rows, false));
}

void jump(State& state, Workers& workers) {
  // The weights of births and deaths with 0 to 3 parents, of guided ones, and of a change of basis.
  constexpr std::array kWeights{5.0, 4.0, 2.0, 1.0, 2.0, 2.0};
  const Index kind = categorical(state.rng, kWeights);
  if (kind == 5) {
    rebase(state, workers);
  } else if (kind == 4) {
    guided_birth_or_death(state, workers);
  } else {
    birth_or_death(state, kind, workers);
  }
  state.work += 300;
}

}  // namespace dimmix::features
