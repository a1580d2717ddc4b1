#include "dimmix/mixture/likelihood_judge.hpp"

#include <algorithm>

#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

constexpr Index kFirstPrefix = 256;
constexpr Index kGrowth = 4;
// Evidence weaker than this, in logs, decides nothing early.
constexpr double kDoubt = 1.5;

void accumulate(const kernels::Change& part, kernels::Change& whole) {
  whole = {whole.log_sum + part.log_sum, whole.too_low || part.too_low,
           whole.too_high || part.too_high};
}

}  // namespace

double LikelihoodJudge::margin(MixtureState& state, const Atoms& atoms, const Proposal& proposal,
                               Workers& workers) {
  const Index n = state.n_rows;
  changed_.clear();
  for (const Index atom : proposal.removed) changed_.push_back(atoms.components[atom]);
  changed_.insert(changed_.end(), proposal.added.begin(), proposal.added.end());

  const Index n_removed = std::ssize(proposal.removed);
  kernels::Change change{0, false, false};
  double tested = 0;
  Index seen = 0;
  for (Index prefix = kFirstPrefix; 2 * prefix <= n; prefix *= kGrowth) {
    accumulate(change_over(state, atoms, n_removed, seen, prefix, workers), change);
    seen = prefix;
    const double evidence = change.log_sum + proposal.log_ratio * seen / n;
    const double firm = evidence - std::clamp(evidence, -kDoubt, kDoubt);
    if (!accept(state.rng, firm - tested)) return -kInfinity;
    tested = firm;
  }
  accumulate(change_over(state, atoms, n_removed, seen, n, workers), change);
  const double rest =
      proposal.log_ratio + proposal.log_final_ratio - tested + exponential(state.rng);
  holds_factors_ = !change.too_low && !change.too_high;
  // If no factor was held down, the sum is an upper bound.
  if (holds_factors_ || (!change.too_high && change.log_sum + rest < 0)) {
    return change.log_sum + rest;
  }
  return exact_change(state, atoms, proposal, workers) + rest;
}

kernels::Change LikelihoodJudge::change_over(MixtureState& state, const Atoms& atoms,
                                             Index n_removed, Index first, Index last,
                                             Workers& workers) {
  room(proposed_, padded(last));
  if (n_known_ < last) {
    room(log_densities_, padded(last));
    log_mixture_density(state, atoms.components, n_known_, last, log_densities_.data(), workers);
    n_known_ = last;
  }
  const double cost = row_cost(state, std::ssize(changed_));
  const RowTasks tasks(last - first, cost);
  changes_.assign(tasks.size(), {0, false, false});
  workers.run(tasks.size(), [&](Index task, Scratch& scratch) {
    score_rows(*state.family, changed_, first + tasks.first(task), first + tasks.last(task),
               scratch, [&](Index row, const kernels::Scores& scores) {
                 accumulate(state.kernels->density_change(scores, n_removed, &log_densities_[row],
                                                          &proposed_[row]),
                            changes_[task]);
               });
  });
  state.work += 80 + cost * static_cast<double>(last - first);
  for (Index task = 1; task < tasks.size(); ++task) accumulate(changes_[task], changes_[0]);
  return changes_[0];
}

double LikelihoodJudge::exact_change(MixtureState& state, const Atoms& atoms,
                                     const Proposal& proposal, Workers& workers) {
  components_.assign(proposal.added.begin(), proposal.added.end());
  for (Index atom = 0; atom < atoms.size(); ++atom) {
    if (std::ranges::count(proposal.removed, atom) > 0) continue;
    components_.push_back(atoms.components[atom]);
  }
  log_mixture_density(state, components_, 0, state.n_rows, proposed_.data(), workers);
  double sum = 0;
  for (Index row = 0; row < state.n_rows; ++row) {
    sum += static_cast<double>(proposed_[row]) - log_densities_[row];
  }
  return sum;
}

void LikelihoodJudge::adopt(const MixtureState& state) {
  if (holds_factors_) {
    state.kernels->add_logs(proposed_.data(), state.n_rows, log_densities_.data());
  } else {
    log_densities_.swap(proposed_);
  }
}

}  // namespace dimmix
