#include "family/counts/dirichlet_family.hpp"

#include "dimmix/random/variates.hpp"

namespace dimmix::count_family {

DirichletFamily::DirichletFamily(CountTable table, std::vector<Block> blocks,
                                 std::vector<double> concentrations, double row_total)
    : LinearFamily(std::move(table)),
      blocks_(std::move(blocks)),
      concentrations_(std::move(concentrations)),
      row_total_(row_total) {
  for (const double concentration : concentrations_) {
    require_pseudocount(concentration, "concentration");
    log_gammas_.push_back(log_gamma(concentration));
  }
  log_prior_volume_ = log_volume(std::vector<double>(n_levels()));
}

double DirichletFamily::log_volume(ConstValues counts) const {
  double sum = 0;
  for (const Block& block : blocks_) {
    double total = 0;
    for (Index at = block.first; at < block.first + block.size; ++at) {
      sum += counts[at] == 0 ? log_gammas_[at] : log_gamma(concentrations_[at] + counts[at]);
      total += concentrations_[at] + counts[at];
    }
    sum -= log_gamma(total);
  }
  return sum;
}

double DirichletFamily::log_prior(ConstValues parameters) const {
  double sum = -log_prior_volume_;
  for (Index at = 0; at < n_levels(); ++at) sum += (concentrations_[at] - 1) * parameters[at];
  return sum;
}

void DirichletFamily::propose(ConstValues statistics, Values parameters, Generator& rng) const {
  const ConstValues counts = counts_of(statistics);
  for (Index at = 0; at < n_levels(); ++at) {
    parameters[at] = log_gamma_variate(rng, concentrations_[at] + counts[at]);
  }
  for (const Block& block : blocks_) {
    const double log_total = log_sum(block.of(parameters));
    for (double& value : block.of(parameters)) value -= log_total;
  }
}

double DirichletFamily::log_proposal(ConstValues statistics, ConstValues parameters) const {
  const ConstValues counts = counts_of(statistics);
  double sum = 0;
  for (Index at = 0; at < std::ssize(counts); ++at) {
    sum += (concentrations_[at] + counts[at] - 1) * parameters[at];
  }
  return sum - log_volume(counts);
}

double DirichletFamily::log_evidence(ConstValues statistics, ConstValues /*parameters*/) const {
  return statistics[kTerms] + log_volume(counts_of(statistics)) - log_prior_volume_;
}

void DirichletFamily::normalise(ConstValues counts, Values parameters) const {
  for (const Block& block : blocks_) {
    const ConstValues own = block.of(counts);
    const double total = std::reduce(own.begin(), own.end());
    std::ranges::transform(own, block.of(parameters).begin(),
                           [&](double count) { return floored_log(count / total); });
  }
}

void DirichletFamily::estimate(ConstValues statistics, Values parameters,
                               Generator& /*rng*/) const {
  std::ranges::transform(counts_of(statistics), concentrations_, parameters.begin(), std::plus{});
  normalise(parameters, parameters);
}

Index DirichletFamily::moment_dimension() const { return n_levels() - std::ssize(blocks_); }

void DirichletFamily::expect(ConstValues parameters, double count, Values statistics) const {
  std::ranges::fill(statistics, 0);
  statistics[0] = count;
  std::ranges::transform(parameters.first(n_levels()), &statistics[kHeader],
                         [&](double value) { return count * row_total_ * std::exp(value); });
}

bool DirichletFamily::match(ConstValues statistics, Values parameters) const {
  const ConstValues counts = counts_of(statistics);
  if (!std::ranges::all_of(counts, [](double count) { return count > 0; })) return false;
  normalise(counts, parameters);
  return true;
}

void DirichletFamily::store(ConstValues parameters, Values stored) const {
  std::ranges::transform(parameters.first(n_levels()), stored.begin(),
                         [](double value) { return std::exp(value); });
}

void DirichletFamily::restore(ConstValues stored, Values parameters) const {
  std::ranges::transform(stored, parameters.begin(), floored_log);
}

Family::Costs DirichletFamily::costs() const { return costs_given(18); }

}  // namespace dimmix::count_family
