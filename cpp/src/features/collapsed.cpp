// Collapsed Gibbs, with the loadings' posterior carried from row to row by rank-one updates
// (Doshi-Velez and Ghahramani 2009).
#include <algorithm>
#include <cmath>

#include "dimmix/features/moves.hpp"
#include "features/odds.hpp"

namespace dimmix::features {
namespace {

// Against drift, the posterior is found afresh this often, and whenever an update would change a
// variance by more than this factor.
constexpr Index kRowsBetweenRefreshes = 256;
constexpr double kMostChange = 1e3;

class CollapsedGibbs {
 public:
  explicit CollapsedGibbs(State& state)
      : state_(state),
        design_(state.design),
        law_(state.prior.law),
        own_variance_(state.variances.feature / state.variances.noise),
        log_single_(law_.log_column(state.n_rows, 1)) {}

  void refresh() {
    const Regression regression = state_.regress(design_);
    mean_ = regression.mean();
    covariance_ = regression.covariance();
    state_.work += 2 * Regression::work(design_.width(), state_.n_columns());
  }

  void update(Index row) {
    state_.read(row, 1, cells_);
    has_.clear();
    for (const Column& column : design_.columns) has_.push_back(column.has(row) ? 1 : 0);
    predict();
    count_row(-1);
    const Index n_own = take_own_features();
    predict();
    draw_shared(row, n_own);
    give_own_features(row, draw_n_own(n_own));
    count_row(1);
  }

 private:
  // The row's predictive is normal, with a variance of 1 + leverage_ times the noise's.
  void predict() {
    residual_.assign(cells_[0].begin(), cells_[0].end());
    influence_.assign(has_.size(), 0);
    for (Index k = 0; k < design_.width(); ++k) {
      if (has_[k] == 0) continue;
      add_scaled(residual_, -1, mean_[k]);
      add_scaled(influence_, 1, covariance_[k]);
    }
    leverage_ = dot(has_, influence_);
    squares_ = dot(residual_, residual_);
  }

  // Adds the row to the posterior or, with a sign of -1, takes it out.
  void count_row(double sign) {
    for (Index k = 0; k < design_.width(); ++k) {
      if (has_[k] == 0) continue;
      add_scaled(design_.gram[k], sign, has_);
      add_scaled(design_.sums[k], sign, cells_[0]);
    }
    const double change = 1 + sign * leverage_;
    if (!(change > 1 / kMostChange && change < kMostChange)) return refresh();
    for (Index k = 0; k < design_.width(); ++k) {
      const double weight = sign * influence_[k] / change;
      add_scaled(mean_[k], weight, residual_);
      add_scaled(covariance_[k], -weight, influence_);
    }
  }

  // With the row out, these features are back at their prior, independent of the others.
  Index take_own_features() {
    const Index before = design_.width();
    for (Index k = before - 1; k > 0; --k) {
      if (design_.size(k) > 0) continue;
      design_.erase(k);
      mean_.erase_row(k);
      covariance_.erase_row_and_column(k);
      has_.erase(has_.begin() + k);
    }
    return before - design_.width();
  }

  void give_own_features(Index row, Index n_own) {
    for (Index added = 0; added < n_own; ++added) {
      const Index k = design_.width();
      design_.columns.push_back(Column::none(state_.n_rows));
      design_.columns[k].flip(row);
      design_.gram.append_row_and_column();
      design_.sums.append_row();
      mean_.append_row();
      covariance_.append_row_and_column();
      covariance_(k, k) = own_variance_;
      has_.push_back(1);
      influence_.push_back(own_variance_);
      leverage_ += own_variance_;
    }
  }

  [[nodiscard]] double log_density(double squares, double leverage, Index n_own) const {
    const double variance = 1 + std::max(leverage, 0.0) + n_own * own_variance_;
    return -0.5 * (state_.n_columns() * std::log(variance) +
                   squares / (variance * state_.variances.noise));
  }

  void draw_shared(Index row, Index n_own) {
    design_.shuffle_features(state_.rng, order_);
    double present = log_density(squares_, leverage_, n_own);
    for (const Index k : order_) {
      const double step = 1 - 2 * has_[k];
      const double squares =
          squares_ - 2 * step * dot(residual_, mean_[k]) + dot(mean_[k], mean_[k]);
      const double leverage = leverage_ + 2 * step * influence_[k] + covariance_(k, k);
      const double flipped = log_density(squares, leverage, n_own);
      const Index others = design_.size(k);
      const double odds = (others + law_.a()) / ((state_.n_rows - 1 - others) + law_.b());
      if (!happens(state_.rng, flipped - present + step * std::log(odds))) continue;
      design_.columns[k].flip(row);
      has_[k] += step;
      add_scaled(residual_, -step, mean_[k]);
      add_scaled(influence_, step, covariance_[k]);
      squares_ = squares;
      leverage_ = leverage;
      present = flipped;
    }
  }

  // A Metropolis step of one up or down, which needs no cap on the number.
  Index draw_n_own(Index n_own) {
    const auto birth_chance = [](Index count) { return count == 0 ? 1 : 0.25; };
    const bool is_birth = uniform(state_.rng) < birth_chance(n_own);
    const Index fewer = is_birth ? n_own : n_own - 1;
    const Index t = design_.n_features() + fewer;
    const double hastings = (1 - birth_chance(fewer + 1)) / birth_chance(fewer);
    const double log_ratio = std::log(hastings * (t + 1) / (fewer + 1)) + log_single_ +
                             law_.log_v(state_.n_rows, t + 1) - law_.log_v(state_.n_rows, t) +
                             log_density(squares_, leverage_, fewer + 1) -
                             log_density(squares_, leverage_, fewer);
    if (!accept(state_.rng, is_birth ? log_ratio : -log_ratio)) return n_own;
    return is_birth ? n_own + 1 : fewer;
  }

  State& state_;
  Design& design_;
  FeatureLaw& law_;
  double own_variance_;
  double log_single_;
  Matrix mean_;
  Matrix covariance_;

  Matrix cells_;
  std::vector<double> has_;
  std::vector<double> residual_;
  std::vector<double> influence_;  // covariance_ times has_
  double leverage_ = 0;
  double squares_ = 0;
  std::vector<Index> order_;
};

}  // namespace

double collapsed_row_work(const State& state) {
  const auto width = static_cast<double>(state.design.width());
  return 100 + width * (40 + 0.9 * state.n_columns() + 0.6 * width);
}

void collapsed_rows(State& state, Index first, Index count) {
  CollapsedGibbs gibbs(state);
  for (Index done = 0; done < count; ++done) {
    if (done % kRowsBetweenRefreshes == 0) gibbs.refresh();
    gibbs.update((first + done) % state.n_rows);
    state.work += collapsed_row_work(state);
  }
}

}  // namespace dimmix::features
