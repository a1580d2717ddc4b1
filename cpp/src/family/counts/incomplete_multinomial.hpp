#pragma once

#include "family/counts/multinomial.hpp"

namespace dimmix::count_family {

/// The words that a row has counts for.
using Pattern = std::vector<Index>;

/// A row with missing cells is multinomial over its pattern, whose probabilities are divided by
/// their sum P. So each pattern is one more feature: it counts the row's total, with slope -log P.
class IncompleteMultinomial final : public Multinomial {
 public:
  IncompleteMultinomial(Multinomial base, std::vector<Pattern> patterns)
      : Multinomial(std::move(base)),
        patterns_(std::make_shared<const std::vector<Pattern>>(std::move(patterns))) {}

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<IncompleteMultinomial>(*this);
  }

  [[nodiscard]] bool is_conjugate() const override { return false; }
  [[nodiscard]] std::unique_ptr<Predictive> predictive() const override { return nullptr; }

  [[nodiscard]] double log_evidence(ConstValues statistics, ConstValues parameters) const override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): the closed form holds for complete rows only.
    return Family::log_evidence(statistics, parameters);
  }

  // With p as independent gammas over their sum, a gamma variable for each pattern cancels its
  // 1 / P^total, and leaves those independent, each with a rate of its own.
  void update(ConstValues statistics, Values parameters, Generator& rng) const override {
    const auto draw = [&](double shape) { return gamma_variate(rng, shape); };
    draw_given(statistics, log_rates(statistics, parameters, draw), parameters, rng);
  }

  void propose(ConstValues statistics, Values parameters, Generator& rng) const override {
    draw_given(statistics, fit(statistics, parameters), parameters, rng);
  }

  [[nodiscard]] double log_proposal(ConstValues statistics, ConstValues parameters) const override {
    std::vector<double> scaled(parameter_size());
    const std::vector<double> rates = fit(statistics, scaled);
    scaled.resize(n_levels());
    std::ranges::transform(rates, parameters, scaled.begin(), std::plus{});
    const double log_total = log_sum(scaled);
    double log_jacobian = 0;
    for (Index word = 0; word < n_levels(); ++word) {
      scaled[word] -= log_total;
      log_jacobian += rates[word] - log_total;
    }
    return Multinomial::log_proposal(statistics, scaled) + log_jacobian;
  }

  void estimate(ConstValues statistics, Values parameters, Generator& /*rng*/) const override {
    fit(statistics, parameters);
    weigh_patterns(parameters);
  }

  [[nodiscard]] bool match(ConstValues statistics, Values parameters) const override {
    if (!Multinomial::match(statistics, parameters)) return false;
    weigh_patterns(parameters);
    return true;
  }

  void restore(ConstValues stored, Values parameters) const override {
    Multinomial::restore(stored, parameters);
    weigh_patterns(parameters);
  }

  [[nodiscard]] Costs costs() const override {
    Costs costs = costs_given(18);
    costs.cluster += 150 * static_cast<double>(n_levels());
    for (const Pattern& pattern : *patterns_) costs.cluster += 4.0 * std::ssize(pattern);
    return costs;
  }

 private:
  /// The patterns' slopes. Those of patterns that `totals` shows unused may be left as they are.
  void weigh_patterns(Values parameters, ConstValues totals = {}) const {
    std::vector<double> chances(n_levels());
    store(parameters, chances);
    for (Index at = 0; at < std::ssize(*patterns_); ++at) {
      if (!totals.empty() && totals[at] == 0) continue;
      const Pattern& pattern = (*patterns_)[at];
      double sum = 0;
      for (const Index word : pattern) sum += chances[word];
      double log_chance = std::log(sum);
      if (sum < kTiny) {
        log_chance = -kInfinity;
        for (const Index word : pattern) log_chance = log_add(log_chance, parameters[word]);
      }
      parameters[n_levels() + at] = -log_chance;
    }
  }

  [[nodiscard]] ConstValues totals_of(ConstValues statistics) const {
    return statistics.subspan(kHeader + n_levels());
  }

  /// `gamma(shape)` gives a gamma variable's value: a draw, or its mean.
  template <class Gamma>
  std::vector<double> log_rates(ConstValues statistics, ConstValues parameters, Gamma gamma) const {
    std::vector<double> rates(n_levels(), std::max(gamma(concentrations()[0] * n_levels()), kTiny));
    const ConstValues totals = totals_of(statistics);
    for (Index at = 0; at < std::ssize(totals); ++at) {
      if (totals[at] == 0) continue;
      const double gain =
          gamma(totals[at]) * std::min(std::exp(parameters[n_levels() + at]), 1 / kTiny);
      for (const Index word : (*patterns_)[at]) rates[word] += gain;
    }
    for (double& rate : rates) rate = std::log(rate);
    return rates;
  }

  void divide(ConstValues log_rates, Values parameters) const {
    const Values logs = parameters.first(n_levels());
    std::ranges::transform(logs, log_rates, logs.begin(), std::minus{});
    const double log_total = log_sum(logs);
    for (double& value : logs) value -= log_total;
  }

  void draw_given(ConstValues statistics, ConstValues log_rates, Values parameters,
                  Generator& rng) const {
    Multinomial::propose(statistics, parameters, rng);
    divide(log_rates, parameters);
    weigh_patterns(parameters);
  }

  /// A few steps like those of `update`, with means for draws. Returns the last log rates.
  std::vector<double> fit(ConstValues statistics, Values parameters) const {
    constexpr int kSteps = 3;
    std::vector<double> rates;
    std::vector<double> plain(n_levels());
    Generator unused;
    Multinomial::estimate(statistics, plain, unused);
    std::ranges::copy(plain, parameters.begin());
    for (int step = 0; step < kSteps; ++step) {
      weigh_patterns(parameters, totals_of(statistics));
      rates = log_rates(statistics, parameters, std::identity{});
      std::ranges::copy(plain, parameters.begin());
      divide(rates, parameters);
    }
    return rates;
  }

  static constexpr double kTiny = 1e-280;

  std::shared_ptr<const std::vector<Pattern>> patterns_;
};

}  // namespace dimmix::count_family
