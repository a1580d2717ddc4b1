#include "dimmix/fit/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dimmix/core/buffer.hpp"
#include "dimmix/core/error.hpp"

namespace dimmix {
namespace {

Index length_of(const Draws& draws) {
  return draws.traces.empty() ? 0 : std::ssize(draws.traces.front().values);
}

/// The chains that have any draws.
std::vector<const Draws*> begun(const Posterior& posterior) {
  std::vector<const Draws*> chains;
  for (const Draws& draws : posterior.chains) {
    if (length_of(draws) > 0) chains.push_back(&draws);
  }
  require(!chains.empty(), "the posterior has no draws");
  return chains;
}

double mean_of(ConstValues values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / std::ssize(values);
}

double variance_of(ConstValues values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / (std::ssize(values) - 1);
}

}  // namespace

Index Posterior::n_draws() const {
  Index count = 0;
  for (const Draws& draws : chains) count += length_of(draws);
  return count;
}

std::vector<double> Posterior::pmf(std::string_view name) const {
  std::vector<double> pooled;
  for (const Draws* draws : begun(*this)) {
    const double weight = static_cast<double>(length_of(*draws)) / n_draws();
    const std::vector<double> shares = draws->pmf(name);
    double* sum = room(pooled, std::ssize(shares));
    for (const double share : shares) *sum++ += weight * share;
  }
  return pooled;
}

double Posterior::mean(std::string_view name) const {
  double sum = 0;
  for (const Draws* draws : begun(*this)) sum += length_of(*draws) * mean_of(draws->trace(name));
  return sum / n_draws();
}

double Posterior::r_hat(std::string_view name) const {
  const std::vector<const Draws*> all = begun(*this);
  Index length = length_of(*all.front());
  for (const Draws* draws : all) length = std::min(length, length_of(*draws));
  require(length >= 4, "R-hat needs at least 4 draws from each chain; got ", length);
  const Index half = length / 2;
  std::vector<double> means;
  std::vector<double> variances;
  for (const Draws* draws : all) {
    const ConstValues values = ConstValues(draws->trace(name)).first(length);
    for (const ConstValues part : {values.first(half), values.last(half)}) {
      means.push_back(mean_of(part));
      variances.push_back(variance_of(part));
    }
  }
  const double between = variance_of(means);
  const double within = mean_of(variances);
  // Chains that reach one state by different ways differ in the last digits of its log joint.
  const double noise = std::pow(1e-10 * means.front(), 2);
  if (within <= noise) return between <= noise ? 1 : kInfinity;
  return std::sqrt(static_cast<double>(half - 1) / half + between / within);
}

}  // namespace dimmix
