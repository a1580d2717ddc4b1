#include "family/cases.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "dimmix/family/gaussian.hpp"

namespace cases {
namespace {

constexpr double kDeviation = 2;
constexpr double kRange = 6;

RealColumns columns_of(DataView data, double step = 0) {
  const ColumnScale scale{1, kDeviation, -1, kRange - 1, 0.5, 1.5};
  return RealColumns(data, {step}, std::vector(data.n_columns, scale));
}

template <class Prior>
Case normal(const std::string& name, Index d, const Prior& prior) {
  return {name + std::to_string(d), d,
          [prior](DataView data) { return make_family(columns_of(data), prior); },
          normal_log_density};
}

std::vector<double> correlated(Index d) {
  std::vector<double> matrix;
  for (Index i = 0; i < d; ++i) {
    for (Index j = 0; j < d; ++j) matrix.push_back(2 * std::pow(-0.6, std::abs(i - j)));
  }
  return matrix;
}

GaussianPrior overlapping_prior(Index d) {
  return {Covariance::full, {0.5}, 1, d + 4, correlated(d)};
}

std::vector<double> draw_gammas(Index count, double shape, double scale, Random& random) {
  std::vector<double> draws(count);
  for (double& draw : draws) draw = std::gamma_distribution(shape, scale)(random);
  return draws;
}

double draw_mean_precision(Index n_blocks, Random& random) {
  const double mass_below_cap = 1 - std::exp(-0.01 * n_blocks);
  return -std::log(1 - std::uniform_real_distribution(0.0, mass_below_cap)(random));
}

Case learned_gaussian(const std::string& name, Index d, Covariance covariance) {
  Case learned = normal(name, d, GaussianPrior{covariance});
  learned.draw_hyperparameters = [d, covariance](Random& random) {
    std::vector<double> values = draw_gammas(d, 1, kDeviation * kDeviation, random);
    values.push_back(draw_mean_precision(covariance == Covariance::full ? 1 : d, random));
    return values;
  };
  return learned;
}

Case learned_known(const std::string& name, Index d, std::vector<double> covariance) {
  const Index n_blocks = std::ssize(covariance) > d ? 1 : d;
  Case learned = normal(name, d, KnownCovariancePrior{std::move(covariance)});
  learned.draw_hyperparameters = [n_blocks](Random& random) {
    return std::vector{draw_mean_precision(n_blocks, random)};
  };
  return learned;
}

Case learned_independent(const std::string& name, Index d, Covariance covariance) {
  Case learned = normal(name, d, IndependentGaussianPrior{covariance});
  learned.draw_hyperparameters = [d](Random& random) {
    constexpr double kFloor = 1e-10 * 1.5 * 1.5;
    while (true) {
      std::vector<double> values = draw_gammas(d, 0.2, 2 * kRange * kRange / 10, random);
      if (std::ranges::min(values) > kFloor) return values;
    }
  };
  return learned;
}

}  // namespace

// Each column in turn, given those before it.
double normal_log_density(ConstValues stored, ConstValues row) {
  const Index d = std::ssize(row);
  const bool is_full = std::ssize(stored) > 2 * d;
  std::vector<long double> mean(stored.begin(), stored.begin() + d);
  std::vector<long double> covariance(stored.begin() + d, stored.end());
  long double sum = 0;
  for (Index k = 0; k < d; ++k) {
    const long double variance = covariance[is_full ? k * d + k : k];
    const long double gap = row[k] - mean[k];
    sum -= 0.5 * (gap * gap / variance + std::log(2 * std::numbers::pi * variance));
    for (Index i = k + 1; is_full && i < d; ++i) {
      const long double slope = covariance[i * d + k] / variance;
      mean[i] += slope * gap;
      for (Index j = k + 1; j < d; ++j) covariance[i * d + j] -= slope * covariance[k * d + j];
    }
  }
  return static_cast<double>(sum);
}

Case with_holes(Case model) {
  model.name += "WithHoles";
  model.hide = [](std::vector<double>& rows) {
    for (std::size_t cell = 1; cell < rows.size(); cell += 4) rows[cell] = std::nan("");
  };
  return model;
}

Case overlapping_student(Index d, double step) {
  const StudentPrior prior{overlapping_prior(d)};
  return {"Student" + std::to_string(d),
          d,
          [=](DataView data) { return make_family(columns_of(data, step), prior); },
          {}};
}

Case overlapping_normal(Index d, double step) {
  const GaussianPrior prior = overlapping_prior(d);
  return {"Overlapping" + std::to_string(d), d,
          [=](DataView data) { return make_family(columns_of(data, step), prior); },
          normal_log_density};
}

std::vector<Case> all_cases() {
  using enum Covariance;
  std::vector<Case> all{
      overlapping_normal(2),
      overlapping_normal(3),
      normal("Diagonal", 3, GaussianPrior{diagonal, {0.5}, 1, 5, {1, 2, 3}}),
      normal("Known", 3, KnownCovariancePrior{correlated(3), {0.5}, 0.7}),
      normal("Independent", 2,
             IndependentGaussianPrior{full, {0.5}, correlated(2), 6, correlated(2)}),
      learned_gaussian("LearnedFull", 1, full),
      learned_gaussian("LearnedFull", 2, full),
      learned_gaussian("LearnedFull", 3, full),
      learned_gaussian("LearnedDiagonal", 2, diagonal),
      learned_known("LearnedKnown", 1, {0.5}),
      learned_known("LearnedKnown", 2, correlated(2)),
      learned_known("LearnedKnownDiagonal", 3, {1, 2, 3}),
      learned_independent("LearnedIndependent", 1, full),
      learned_independent("LearnedIndependent", 3, full),
      learned_independent("LearnedIndependentDiagonal", 2, diagonal),
  };
  std::ranges::move(count_cases(learned_gaussian("", 1, full), learned_independent("", 1, full)),
                    std::back_inserter(all));
  return all;
}

}  // namespace cases
