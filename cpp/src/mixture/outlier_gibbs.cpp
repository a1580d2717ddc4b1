#include "dimmix/mixture/outlier_gibbs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

// A smaller cluster's predictive is so wide that a row's weight there is as if it were alone.
constexpr double kFewestToGuide = 8;

void summarise_others(const MixtureState& state, Row row, Values statistics, Scratch& scratch) {
  std::vector<Row> others;
  for (Row other = 0; other < state.n_rows; ++other) {
    if (other != row && state.labels[other] == state.labels[row]) others.push_back(other);
  }
  state.family->summarise(others, statistics, scratch);
}

}  // namespace

void OutlierGibbs::visit(MixtureState& state, Row row, Workers& workers) {
  Family& family = *state.family;
  const Index t = state.n_clusters();
  const Index own = std::ranges::find(state.occupied, state.labels[row]) - state.occupied.begin();
  list_options(state, row, workers.scratch());
  // A row that is alone has no new cluster to open, but may reopen its own.
  const bool is_alone = options_[own].others.size() == 0;
  const double log_open = state.prior.log_open_weight(state.n_rows, is_alone ? t - 1 : t);
  const ConstValues any_parameters = state[state.labels[row]].parameters;

  log_chances_.resize(is_alone ? t : t + 1);
  ConstValues guide = options_[own].guide();
  for (Index at = 0; at < std::ssize(log_chances_); ++at) {
    const Cluster& others = options_[at].others;
    family.carry_weight(row, std::exchange(guide, options_[at].guide()), options_[at].guide());
    family.summarise({&row, 1}, own_statistics_, workers.scratch());
    joined_ = others.statistics;
    family.add(own_statistics_, joined_);
    const ConstValues parameters = at < t ? state[state.occupied[at]].parameters : any_parameters;
    log_chances_[at] =
        family.log_weight_density(row) + family.log_evidence(joined_, parameters) +
        (others.size() == 0 ? log_open
                            : std::log(others.size() + state.prior.join_offset()) -
                                  family.log_evidence(others.statistics, parameters));
  }
  const Index chosen = categorical_from_logs(state.rng, log_chances_);
  family.carry_weight(row, guide, options_[chosen].guide());
  if (chosen != own) move(state, row, own, chosen, workers.scratch());
  state.work += static_cast<double>(t + 1) * (2 * state.costs.cluster + 60);
}

void OutlierGibbs::list_options(MixtureState& state, Row row, Scratch& scratch) {
  const Family& family = *state.family;
  own_statistics_.resize(family.statistics_size());
  family.summarise({&row, 1}, own_statistics_, scratch);
  options_.resize(state.n_clusters() + 1);
  options_.back() = {Cluster::blank(family)};
  for (Index at = 0; at < state.n_clusters(); ++at) {
    Cluster& others = options_[at].others = state[state.occupied[at]];
    if (state.occupied[at] == state.labels[row]) {
      if (others.size() == 1) {
        std::ranges::fill(others.statistics, 0);
      } else if (!family.subtract(own_statistics_, others.statistics)) {
        summarise_others(state, row, others.statistics, scratch);
      }
    }
    options_[at].has_guide = others.size() >= kFewestToGuide;
    if (options_[at].has_guide) family.estimate(others.statistics, others.parameters, state.rng);
  }
}

void OutlierGibbs::move(MixtureState& state, Row row, Index from, Index to, Scratch& scratch) {
  const Family& family = *state.family;
  if (to == state.n_clusters()) state.occupied.push_back(state.acquire());
  const Label left = state.occupied[from];
  Cluster& joined = state[state.labels[row] = state.occupied[to]];
  family.summarise({&row, 1}, own_statistics_, scratch);
  family.add(own_statistics_, joined.statistics);
  family.propose(joined.statistics, joined.parameters, state.rng);
  if (options_[from].others.size() == 0) return state.close(left);
  state[left].statistics = options_[from].others.statistics;
  family.propose(state[left].statistics, state[left].parameters, state.rng);
}

}  // namespace dimmix
