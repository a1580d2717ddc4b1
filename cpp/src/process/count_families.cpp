// The ways to make a CountPrior. A named family gives only its mode and the ratio of two masses.
#include <algorithm>
#include <cmath>
#include <string_view>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/process/count_series.hpp"
#include "process/count_prior_parts.hpp"

namespace dimmix {
namespace {

constexpr double kSmallest = 1 / CountPrior::kLargest;
constexpr double kMassTolerance = 1e-4;  // scipy.stats.rv_discrete allows 1e-5

void require_shape(double value, std::string_view name) {
  require_between(value, kSmallest, CountPrior::kLargest, name);
}

double checked_count(double count) {
  require(count == std::floor(count), "counts must be whole numbers, but the support holds ",
          count);
  require(count >= 0, "counts cannot be negative, but the support holds ", count);
  require(count <= CountPrior::kLargest, "the support holds ", count, ", past the limit of ",
          CountPrior::kLargest);
  return count;
}

// log((k + a)^(step) / (k + b)^(step)).
double log_rising_quotient(double k, double a, double b, double step) {
  return a >= b ? log_rising_ratio(k + b, a - b, step) : -log_rising_ratio(k + a, b - a, step);
}

// The pmf is in proportion to n^(k) b^(k) / (k! (a + b + n)^(k)).
double beta_negative_binomial_log_ratio(double n, double a, double b, double k, double step) {
  const auto [small, large] = std::minmax(n, b);
  if (small <= 1 || step <= a + small) {
    return log_rising_quotient(k, small, 1, step) - log_rising_ratio(k + large, a + small, step);
  }
  // Over a long step the two quotients are nearly equal powers, which are cancelled by hand.
  const auto excess = [step](double x, double power) {
    return log_rising_excess(x + step, power) - log_rising_excess(x, power);
  };
  return (small - 1) * std::log1p((large - 1) / (k + 1) * (step / (k + large + step))) -
         (a + 1) * std::log1p(step / (k + large)) + excess(k + 1, small - 1) -
         excess(k + large, a + small);
}

double log_total_mass(const CountPrior& prior) {
  return CountSeries(prior, FlatKernel()).log_sum();
}

void require_unit_mass(double log_total) {
  require(std::abs(log_total) < kMassTolerance, "the probabilities must sum to 1, but sum to ",
          std::exp(log_total));
}

}  // namespace

CountPrior CountPrior::normalised(Curve curve) {
  curve.log_peak = -log_total_mass(CountPrior({.curve = curve}));
  return CountPrior({.curve = std::move(curve)});
}

CountPrior CountPrior::point_mass(double count) {
  return CountPrior({.counts = {checked_count(count)}, .log_masses = {0}});
}

CountPrior CountPrior::geometric(double p, double loc) { return negative_binomial(1, p, loc + 1); }

CountPrior CountPrior::poisson(double mean, double loc) {
  if (mean == 0) return point_mass(loc);
  require_shape(mean, "the mean");
  return normalised({.first = checked_count(loc),
                     .mode = loc + std::floor(mean),
                     .log_ratio = [mean](double k, double step) {
                       return step * std::log(mean / (k + 1)) - log_rising_excess(k + 1, step);
                     }});
}

CountPrior CountPrior::negative_binomial(double n, double p, double loc) {
  require_shape(n, "n");
  require_between(p, kSmallest, 1, "p");
  if (p == 1) return point_mass(loc);
  require_between(n * (1 - p) / p, 0, kLargest, "the mean");
  return normalised({.first = checked_count(loc),
                     .mode = loc + std::max(std::floor((n - 1) * (1 - p) / p), 0.0),
                     .log_ratio = [n, log_failure = std::log1p(-p)](double k, double step) {
                       return step * log_failure + log_rising_quotient(k, n, 1, step);
                     }});
}

CountPrior CountPrior::beta_negative_binomial(double n, double a, double b, double loc) {
  require_shape(n, "n");
  require_shape(a, "a");
  require_shape(b, "b");
  const double mode = std::max(std::ceil((n * b - a - b - n) / (a + 1)), 0.0);
  require_between(mode, 0, kLargest, "the mode");
  return normalised({.first = checked_count(loc),
                     .mode = loc + mode,
                     .tail_index = a,
                     .log_ratio = [n, a, b](double k, double step) {
                       return beta_negative_binomial_log_ratio(n, a, b, k, step);
                     }});
}

CountPrior CountPrior::uniform(double low, double high, double loc) {
  require(low < high, "low must be below high; got ", low, " and ", high);
  return CountPrior({.curve = {.first = checked_count(low + loc),
                               .last = checked_count(high + loc - 1),
                               .mode = low + loc,
                               .log_peak = -std::log(high - low),
                               .log_ratio = [](double, double) { return 0.0; }}});
}

CountPrior CountPrior::zipf(double a, double loc) {
  require(a > 1 && a <= kLargest, "a must be above 1, and at most ", kLargest, "; got ", a);
  return normalised(
      {.first = checked_count(loc + 1),
       .mode = loc + 1,
       .tail_index = a - 1,
       .log_ratio = [a](double k, double step) { return -a * std::log1p(step / (k + 1)); }});
}

CountPrior CountPrior::table(ConstValues counts, ConstValues log_masses) {
  require(counts.size() == log_masses.size(), "got ", counts.size(), " counts but ",
          log_masses.size(), " probabilities");
  Parts parts;
  for (Index row = 0; row < std::ssize(counts); ++row) {
    require(log_masses[row] < kInfinity, "the probability of ", counts[row], " is not a number");
    require(row == 0 || counts[row] > counts[row - 1], "the counts must rise");
    if (log_masses[row] == -kInfinity) continue;
    parts.counts.push_back(checked_count(counts[row]));
    parts.log_masses.push_back(log_masses[row]);
  }
  const double log_total = log_sum(parts.log_masses);
  require_unit_mass(log_total);
  for (double& log_mass : parts.log_masses) log_mass -= log_total;
  return CountPrior(std::move(parts));
}

CountPrior CountPrior::from_log_pmf(std::function<double(double)> log_pmf, double lowest,
                                    double smooth_from) {
  constexpr double kLongestTable = 1e7;
  require(log_pmf != nullptr, "the log-pmf is missing");
  const double first = std::max(checked_count(lowest), checked_count(smooth_from));
  require_between(first - lowest, 0, kLongestTable, "smooth_from - lowest");
  Parts parts;
  for (Index row = 0; row <= first - lowest; ++row) {
    const double count = lowest + row;
    const double log_mass = log_pmf(count);
    require(log_mass < kInfinity, "the probability of ", count, " is not a number");
    if (log_mass == -kInfinity) continue;
    if (count < first) {
      parts.counts.push_back(count);
      parts.log_masses.push_back(log_mass);
      continue;
    }
    const double drop = log_pmf(kPowerLawFrom) - log_pmf(kPowerLawFrom * kPowerLawFrom);
    const double tail_index = std::isnan(drop) ? kInfinity : drop / std::log(kPowerLawFrom) - 1;
    require(tail_index > 0, "the pmf must fall faster than 1 / count");
    parts.curve = {.first = first,
                   .mode = first,
                   .log_peak = log_mass,
                   .tail_index = tail_index,
                   .log_ratio = [log_pmf = std::move(log_pmf), first](double k, double step) {
                     return log_pmf(first + k + step) - log_pmf(first + k);
                   }};
    break;
  }
  require(!parts.counts.empty() || parts.curve.log_ratio, "the pmf has no mass up to smooth_from");
  CountPrior prior(std::move(parts));
  require_unit_mass(log_total_mass(prior));
  return prior;
}

}  // namespace dimmix
