#include "dimmix/summary/fitted_features.hpp"

#include <algorithm>
#include <cmath>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/core/workers.hpp"
#include "dimmix/family/linear_gaussian.hpp"
#include "features/odds.hpp"
#include "summary/pattern_search.hpp"

namespace dimmix {
namespace {

using features::add_scaled;
using features::Dictionary;
using features::Matrix;
using features::PatternSearch;

// Turns logs into shares. Returns the log of their total.
double normalise(Values logs) {
  const double top = std::ranges::max(logs);
  double total = 0;
  for (double& value : logs) total += value = std::exp(value - top);
  const double per_total = 1 / total;
  for (double& value : logs) value *= per_total;
  return top + std::log(total);
}

// The posterior of one row's features, in units of the noise.
class RowPosterior {
 public:
  RowPosterior(const FittedFeatures& model, const Dictionary& dictionary)
      : model_(model), dictionary_(dictionary), search_(dictionary), t_(dictionary.width()) {
    for (const double share : model.shares) {
      log_odds_.push_back(std::log(share) - std::log1p(-share));
      log_none_ += std::log1p(-share);
    }
  }

  // Returns the row's log density.
  double infer(ConstValues row, Values probabilities) {
    gaps_.clear();
    first_pulls_.assign(t_, 0);
    double log_density = 0;
    const double log_scale = 0.5 * kLogTwoPi + std::log(model_.noise_scale);
    for (Label column = 0; column < std::ssize(row); ++column) {
      const double residual = (row[column] - model_.intercept[column]) / model_.noise_scale;
      if (std::isnan(residual)) {
        gaps_.push_back(column);
        continue;
      }
      // So far out, the density is 0 to any precision; the clamp only keeps it from being NaN.
      const double held = std::clamp(residual, -1e100, 1e100);
      add_scaled(first_pulls_, held, dictionary_.by_column[column]);
      log_density -= log_scale + 0.5 * held * held;
    }
    if (gaps_.empty()) {
      log_density += weigh_patterns(dictionary_, search_, probabilities);
    } else {
      Matrix seen = dictionary_.by_column;
      for (const Label gap : gaps_) std::ranges::fill(seen[gap], 0);
      const Dictionary own(seen.transposed());
      PatternSearch search(own);
      log_density += weigh_patterns(own, search, probabilities);
    }
    for (double& probability : probabilities) probability = std::min(probability, 1.0);
    return log_density;
  }

 private:
  // Both return the log of the row's density over its density with no features.

  double weigh_patterns(const Dictionary& own, PatternSearch& search, Values probabilities) {
    if (!search.run(first_pulls_, log_odds_)) return anneal(own, probabilities);
    const double log_total = normalise(search.log_weights);
    for (Index at = 0; at < std::ssize(search.log_weights); ++at) {
      add_scaled(probabilities, search.log_weights[at], search.pattern(at));
    }
    return log_none_ + log_total;
  }

  double anneal(const Dictionary& own, Values probabilities) {
    constexpr int kRuns = 8;
    Generator rng;
    weights_.clear();
    Matrix means(kRuns, t_);
    for (int run = 0; run < kRuns; ++run) weights_.push_back(anneal_once(own, means[run], rng));
    const double log_total = normalise(weights_);
    for (int run = 0; run < kRuns; ++run) add_scaled(probabilities, weights_[run], means[run]);
    return log_total - std::log(kRuns);
  }

  // Goes from the prior to the posterior, then averages there. Returns the log weight.
  double anneal_once(const Dictionary& own, Values mean, Generator& rng) {
    constexpr int kSteps = 96;
    constexpr int kAveraged = 16;
    features::RowFit fit(own);
    has_.assign(t_, 0);
    pulls_ = first_pulls_;
    fit.take(has_, pulls_, {});
    double log_likelihood = 0;
    const auto sweep = [&](double heat, double share_of_mean) {
      for (Index k = 0; k < t_; ++k) {
        const double log_odds = heat * fit.gain(k) + fit.direction(k) * log_odds_[k];
        if (share_of_mean > 0) {
          mean[k] += share_of_mean * features::logistic(fit.direction(k) * log_odds);
        }
        if (!features::happens(rng, log_odds)) continue;
        log_likelihood += fit.gain(k);
        fit.flip(k);
      }
    };
    // The steps are even until the strongest feature begins to tell, and geometric from there.
    const double reach = std::log1p(1 + std::ranges::max(dictionary_.norms));
    double log_weight = 0;
    double heat = 0;
    for (int step = 1; step <= kSteps; ++step) {
      sweep(heat, 0);
      const double next = std::expm1(reach * step / kSteps) / std::expm1(reach);
      log_weight += (next - heat) * log_likelihood;
      heat = next;
    }
    for (int step = 0; step < kAveraged; ++step) sweep(1, 1.0 / kAveraged);
    return log_weight;
  }

  const FittedFeatures& model_;
  const Dictionary& dictionary_;
  PatternSearch search_;

  Index t_;
  std::vector<double> log_odds_;
  double log_none_ = 0;
  std::vector<Label> gaps_;
  std::vector<double> first_pulls_;
  std::vector<double> pulls_;
  std::vector<double> has_;
  std::vector<double> weights_;
};

}  // namespace

FittedFeatures::Inference FittedFeatures::infer(DataView rows, Index n_threads) const {
  const Index t = std::ssize(shares);
  const Index d = std::ssize(intercept);
  require(rows.n_columns == d, "the rows have ", rows.n_columns, " columns, and the model ", d);
  require(std::ssize(loadings) == t * d, "there must be a loading for each feature and column");
  require(std::ranges::all_of(shares, [](double share) { return share > 0 && share < 1; }),
          "each feature's share must be above 0 and below 1");
  require_positive(noise_scale, "noise_scale");
  check_cells(rows);

  Matrix scaled(t, d);
  add_scaled(scaled.cells(), 1 / noise_scale, loadings);
  const Dictionary dictionary(scaled);
  Inference inference{std::vector<double>(rows.n_rows * t), std::vector<double>(rows.n_rows)};
  const RowTasks tasks(rows.n_rows, 10.0 * static_cast<double>(d + t * t));
  Workers(n_threads).run(tasks.size(), [&](Index task, Scratch& /*scratch*/) {
    RowPosterior posterior(*this, dictionary);
    for (Index row = tasks.first(task); row < tasks.last(task); ++row) {
      inference.log_densities[row] =
          posterior.infer(ConstValues(rows.values + row * d, d),
                          Values(inference.probabilities).subspan(row * t, t));
    }
  });
  return inference;
}

}  // namespace dimmix
