#include <algorithm>
#include <cmath>

#include "dimmix/core/special.hpp"
#include "dimmix/features/moves.hpp"
#include "features/odds.hpp"
#include "features/row_fit.hpp"

namespace dimmix::features {
namespace {

constexpr Index kBlockRows = Column::kWordRows;
constexpr std::size_t kMostJoint = 7;

// What one pass holds fixed.
//
// No feature may empty. So, counting around from a random row, each keeps its first member and
// gains none before it. Under that condition the rows are still independent.
struct Pass {
  Pass(State& state, BlockedOptions pass_options)
      : options(pass_options),
        dictionary(state.loadings),
        precision(1 / state.variances.noise),
        start(uniform_index(state.rng, state.n_rows)),
        key(state.rng()),
        log_odds(dictionary.width()),
        held(dictionary.width()) {
    state.design.shuffle_features(state.rng, order);
    const FeatureLaw& law = state.prior.law;
    for (Index k = 1; k < dictionary.width(); ++k) {
      const Index size = state.design.size(k);
      const auto [log_on, log_off] =
          log_beta_variate(state.rng, law.a() + size, law.b() + (state.n_rows - size));
      log_odds[k] = log_on - log_off;
      for (Index row = start; !state.design.columns[k].has(row); ++held[k]) {
        if (++row == state.n_rows) row = 0;
      }
    }
    choose_pairs(state.rng);
  }

  // Single flips cannot trade one feature for another that is like it, or add two that cancel.
  void choose_pairs(Generator& rng) {
    std::vector<double> likeness(dictionary.width());
    for (const Index k : order) {
      double total = 0;
      for (Index j = 1; j < dictionary.width(); ++j) {
        const double cosine =
            dictionary.products(j, k) / std::sqrt(dictionary.norms[j] * dictionary.norms[k]);
        total += likeness[j] = j == k ? 0 : std::pow(cosine * cosine, 2);
      }
      if (uniform(rng) < 16 * total) pairs.emplace_back(k, categorical(rng, likeness));
    }
  }

  BlockedOptions options;
  Dictionary dictionary;
  double precision;
  Index start;
  std::uint64_t key;
  std::vector<double> log_odds;
  // How far past `start` each feature's first member is.
  std::vector<Index> held;
  std::vector<Index> order;
  std::vector<std::pair<Index, Index>> pairs;
};

// One task's rows. It writes to the state only where they lie.
class Task {
 public:
  Task(State& state, const Pass& pass, Index number)
      : state_(state),
        pass_(pass),
        rng_(pass.key, number),
        fit_(pass.dictionary),
        sums_(state.design.width(), state.n_columns()) {}

  void run_block(Index first, Index count) {
    state_.design.unpack(first, count, has_);
    if (pass_.options.moves_features) {
      find_pulls(first, count);
      for (Index row = 0; row < count; ++row) {
        fit_.take(has_[row], pulls_[row], state_.family->gaps(first + row));
        draw_by_flips(first + row);
        if (draws_jointly(first + row, cells_[row])) draw_jointly(first + row);
      }
    }
    for (Index row = 0; row < count; ++row) fill_gaps(first + row, has_[row]);
    state_.read(first, count, cells_);
    add_cross_product(sums_, 1, has_, cells_);
  }

  Matrix& sums() { return sums_; }
  [[nodiscard]] double surprise() const { return surprise_; }

 private:
  void find_pulls(Index first, Index count) {
    cells_.assign(state_.family->rows(first, count), count, state_.n_columns());
    add_product(cells_, -1, has_, state_.loadings);
    for (Index row = 0; row < count; ++row) {
      for (const Label gap : state_.family->gaps(first + row)) cells_(row, gap) = 0;
    }
    pulls_.reset(count, has_.n_columns());
    add_product(pulls_, 1, cells_, pass_.dictionary.by_column);
  }

  bool draws_jointly(Index row, ConstValues residual) {
    if (pass_.options.measures_surprise) return false;
    if (uniform(rng_) < pass_.options.joint_share) return true;
    if (!pass_.options.favours_misfits) return false;
    const auto n_seen = static_cast<double>(residual.size() - state_.family->gaps(row).size());
    return pass_.precision * dot(residual, residual) > n_seen + 3 * std::sqrt(n_seen);
  }

  [[nodiscard]] Index place_of(Index row) const {
    return row - pass_.start + (row < pass_.start ? state_.n_rows : 0);
  }

  void flip(Index row, Index k) {
    fit_.flip(k);
    state_.design.columns[k].flip(row);
  }

  void draw_by_flips(Index row) {
    const Index place = place_of(row);
    const auto prior_change = [&](Index k) { return fit_.direction(k) * pass_.log_odds[k]; };
    for (const Index k : pass_.order) {
      if (place <= pass_.held[k]) continue;
      const double log_odds = pass_.precision * fit_.gain(k) + prior_change(k);
      const bool flips = happens(rng_, log_odds);
      if (flips) flip(row, k);
      if (pass_.options.measures_surprise && (flips || log_odds > -12)) {
        surprise_ += softplus(flips ? -log_odds : log_odds);
      }
    }
    if (pass_.options.measures_surprise) return;
    for (const auto& [j, k] : pass_.pairs) {
      if (place <= std::max(pass_.held[j], pass_.held[k])) continue;
      if (happens(rng_, pass_.precision * fit_.gain(j, k) + prior_change(j) + prior_change(k))) {
        flip(row, j);
        flip(row, k);
      }
    }
  }

  void draw_jointly(Index row) {
    group_ = pass_.order;
    std::erase_if(group_, [&](Index k) { return place_of(row) <= pass_.held[k]; });
    shuffle(rng_, std::span(group_));
    group_.resize(std::min(group_.size(), kMostJoint));
    fit_.walk(group_, pass_.precision, pass_.log_odds, log_weights_);
    const std::size_t chosen = RowFit::gray(categorical_from_logs(rng_, log_weights_));
    for (std::size_t at = 0; at < group_.size(); ++at) {
      if (((chosen >> at) & 1U) != 0) flip(row, group_[at]);
    }
  }

  void fill_gaps(Index row, ConstValues has) {
    Index gap = state_.family->gaps_before(row);
    for (const Label column : state_.family->gaps(row)) {
      const double noise = normal(rng_);
      state_.filled[gap++] =
          dot(has, pass_.dictionary.by_column[column]) + noise * std::sqrt(state_.variances.noise);
      surprise_ += 0.5 * noise * noise;
    }
  }

  State& state_;
  const Pass& pass_;
  Generator rng_;
  RowFit fit_;
  Matrix has_;
  Matrix cells_;
  Matrix pulls_;
  Matrix sums_;
  std::vector<Index> group_;
  std::vector<double> log_weights_;
  double surprise_ = 0;
};

}  // namespace

double blocked_row_work(const State& state) {
  const auto width = static_cast<double>(state.design.width());
  const double gaps = static_cast<double>(state.filled.size()) / state.n_rows;
  return 10 + 0.8 * state.n_columns() + width * (6 + 0.25 * state.n_columns() + 0.04 * width) +
         gaps * (10 + width);
}

double blocked_rows(State& state, Workers& workers, BlockedOptions options) {
  const Pass pass(state, options);
  const double row_work = blocked_row_work(state);
  // The cap bounds the memory of the tasks' sums.
  const Index most_tasks = std::clamp<Index>(4'000'000 / state.design.sums.cells().size(), 1, 64);
  const RowTasks tasks(state.n_rows, row_work, most_tasks);
  std::vector<std::pair<Matrix, double>> results(tasks.size());
  workers.run(tasks.size(), [&](Index number, Scratch& /*scratch*/) {
    Task task(state, pass, number);
    for (Index first = tasks.first(number); first < tasks.last(number); first += kBlockRows) {
      task.run_block(first, std::min(kBlockRows, tasks.last(number) - first));
    }
    results[number] = {std::move(task.sums()), task.surprise()};
  });

  double surprise = 0.5 * state.filled.size() * (kLogTwoPi + std::log(state.variances.noise));
  state.design.sums.reset(state.design.width(), state.n_columns());
  for (const auto& [sums, part] : results) {
    add_scaled(state.design.sums.cells(), 1, sums.cells());
    surprise += part;
  }
  state.design.count_overlaps();
  state.work += row_work * state.n_rows + Regression::work(state.design.width(), state.n_columns());
  return surprise;
}

}  // namespace dimmix::features
