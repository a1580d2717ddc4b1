#include "dimmix/mixture/jumps.hpp"

#include <array>
#include <numeric>

#include "dimmix/core/special.hpp"
#include "dimmix/random/variates.hpp"
#include "mixture/knobs.hpp"

namespace dimmix {
namespace {

KNOB(kCutShare, 0.5);
KNOB(kPower, 0.5);
KNOB(kOffset, 1);
KNOB(kClose, 1);
KNOB(kBase, 0);
KNOB(kSpread, 2);
KNOB(kTemper, 1);

struct ShareLaw {
  double offset, low, high;
  explicit ShareLaw(double rows)
      : offset(kOffset / rows),
        low(std::pow(offset, kPower)),
        high(std::pow(0.5 + offset, kPower)) {}
  double draw(Generator& rng) const {
    return std::pow(std::lerp(low, high, uniform(rng)), 1 / kPower) - offset;
  }
  double density(double share) const {
    return kPower * std::pow(share + offset, kPower - 1) / (high - low);
  }
};

}  // namespace

Jumps::Jumps(const MixtureState& state)
    : whole_(state.blank_cluster()),
      light_(whole_),
      heavy_(whole_),
      imagined_(whole_.statistics),
      dimension_(static_cast<double>(state.family->moment_dimension())),
      closeness_(kClose * std::pow(0.5 * dimension_, 0.75)) {}

Index Jumps::run(MixtureState& state, Atoms& atoms, Index count, Workers& workers) {
  judge_.reset();
  Index accepted = 0;
  for (Index attempt = 0; attempt < count; ++attempt) {
    state.work += 150 + 3 * state.costs.cluster;
    accepted += uniform(state.rng) < kCutShare ? try_cut(state, atoms, workers)
                                               : try_fusion(state, atoms, workers);
  }
  return accepted;
}

void Jumps::imagine(MixtureState& state, ConstValues whole, Cut cut) {
  // The parts differ from the whole in their third moments, by about share / count. The data can
  // tell once that passes 1 / √rows. The random factor has the same law in both directions.
  const double rows = cut.weight * static_cast<double>(state.n_rows);
  const double factor = std::exp(kSpread * (uniform(state.rng) - 0.5));
  state.family->expect(whole, factor * (kBase + closeness_ * cut.share() * std::sqrt(rows)),
                       imagined_);
}

double Jumps::log_cut_ratio(MixtureState& state, const Atoms& atoms, double extra, Cut cut,
                            ConstValues whole, ConstValues light, ConstValues heavy) const {
  const Family& family = *state.family;
  const double uncut_atoms = static_cast<double>(atoms.size()) + extra;
  const double choices = (1 - kCutShare) / kCutShare * uncut_atoms / (uncut_atoms + 1);
  const double share_density = ShareLaw(cut.weight * state.n_rows).density(cut.share());
  return state.prior.log_cut_ratio(extra, cut.light, cut.heavy(), atoms.weights) +
         family.log_prior(light) + family.log_prior(heavy) - family.log_prior(whole) -
         family.log_proposal(imagined_, light) + std::log(choices * cut.weight / share_density) -
         dimension_ * std::log(1 - cut.share());
}

// How well an atom explains a typical row of the lighter part, whose statistics are in light_.
double Jumps::affinity(const MixtureState& state, ConstValues parameters, double weight) const {
  return kTemper * (state.family->log_likelihood(light_.statistics, parameters) / light_.size() +
                    std::log(weight));
}

bool Jumps::try_cut(MixtureState& state, Atoms& atoms, Workers& workers) {
  const Family& family = *state.family;
  const Index atom = uniform_index(state.rng, atoms.size());
  const double weight = atoms.weights[atom];
  const Cut cut{weight, weight * ShareLaw(weight * state.n_rows).draw(state.rng)};
  if (cut.light <= PartitionPrior::smallest_weight(state.n_rows) ||
      !state.prior.can_list_atoms(state.n_rows, 1)) {
    return false;
  }
  const ConstValues whole = state[atoms.slots[atom]].parameters;
  imagine(state, whole, cut);
  family.propose(imagined_, light_.parameters, state.rng);
  family.expect(light_.parameters, cut.light, light_.statistics);
  family.expect(whole, weight, heavy_.statistics);
  family.subtract(light_.statistics, heavy_.statistics);
  if (!family.match(heavy_.statistics, heavy_.parameters)) return false;

  const double log_ratio =
      log_cut_ratio(state, atoms, 0, cut, whole, light_.parameters, heavy_.parameters);
  if (!std::isfinite(log_ratio)) return false;
  const std::array added{Component{light_.parameters, std::log(cut.light) - state.baseline},
                         Component{heavy_.parameters, std::log(cut.heavy()) - state.baseline}};
  const double margin = judge_.margin(state, atoms, {{&atom, 1}, added, log_ratio, 0}, workers);
  if (!(margin > 0)) return false;

  // The chance that a fusion picks this partner is at most 1, so it can wait until now.
  affinities_.assign(1, affinity(state, heavy_.parameters, cut.heavy()));
  for (Index other = 0; other < atoms.size(); ++other) {
    if (other == atom || atoms.weights[other] <= cut.light) continue;
    affinities_.push_back(
        affinity(state, state[atoms.slots[other]].parameters, atoms.weights[other]));
  }
  if (!(margin + affinities_[0] - log_sum(affinities_) > 0)) return false;

  judge_.adopt(state);
  state[atoms.slots[atom]].parameters.swap(heavy_.parameters);
  atoms.weights[atom] = cut.heavy();
  atoms.slots.push_back(state.acquire());
  atoms.weights.push_back(cut.light);
  state[atoms.slots.back()].parameters.swap(light_.parameters);
  state.prior.add_atoms(1);
  return true;
}

bool Jumps::try_fusion(MixtureState& state, Atoms& atoms, Workers& workers) {
  const Family& family = *state.family;
  const Index light = uniform_index(state.rng, atoms.size());
  const double light_weight = atoms.weights[light];
  if (light_weight >= std::ranges::max(atoms.weights)) return false;
  const ConstValues light_parameters = state[atoms.slots[light]].parameters;
  family.expect(light_parameters, light_weight, light_.statistics);
  affinities_.assign(atoms.size(), -kInfinity);
  for (Index other = 0; other < atoms.size(); ++other) {
    if (atoms.weights[other] <= light_weight) continue;
    affinities_[other] =
        affinity(state, state[atoms.slots[other]].parameters, atoms.weights[other]);
  }
  if (!std::isfinite(std::ranges::max(affinities_))) return false;
  const Index heavy = categorical_from_logs(state.rng, affinities_);
  const double partner_chance =
      affinities_[heavy] / std::accumulate(affinities_.begin(), affinities_.end(), 0.0);
  if (!(partner_chance > 0)) return false;

  const Cut cut{light_weight + atoms.weights[heavy], light_weight};
  const ConstValues heavy_parameters = state[atoms.slots[heavy]].parameters;
  family.expect(heavy_parameters, atoms.weights[heavy], whole_.statistics);
  family.add(light_.statistics, whole_.statistics);
  if (!family.match(whole_.statistics, whole_.parameters)) return false;
  imagine(state, whole_.parameters, cut);
  const double log_ratio =
      -log_cut_ratio(state, atoms, -1, cut, whole_.parameters, light_parameters, heavy_parameters);
  if (!std::isfinite(log_ratio)) return false;
  const std::array removed{light, heavy};
  const Component added{whole_.parameters, std::log(cut.weight) - state.baseline};
  const LikelihoodJudge::Proposal proposal{
      removed, {&added, 1}, log_ratio, -std::log(partner_chance)};
  if (!(judge_.margin(state, atoms, proposal, workers) > 0)) return false;

  judge_.adopt(state);
  state[atoms.slots[heavy]].parameters.swap(whole_.parameters);
  atoms.weights[heavy] = cut.weight;
  atoms.retired.push_back(atoms.slots[light]);
  atoms.slots.erase(atoms.slots.begin() + light);
  atoms.weights.erase(atoms.weights.begin() + light);
  state.prior.add_atoms(-1);
  return true;
}

}  // namespace dimmix
