#include "dimmix/mixture/jumps.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

// The affinity of no partner at all. It lets an atom that overlaps no other be passed over quickly.
constexpr double kNoPartner = 0.04;
constexpr Index kAttemptsPerUpdate = 8;

/// The lighter part's share of a cut atom, which follows the prior: uniform below 1/2 or, half the
/// time if the prior favours tiny weights, uniform in its logarithm.
class ShareLaw {
 public:
  ShareLaw(const MixtureState& state, double weight)
      : log_range_(state.prior.favours_tiny_weights()
                       ? std::log(weight / PartitionPrior::smallest_weight(state.n_rows))
                       : 0) {}

  double draw(Generator& rng) const {
    if (log_range_ > 0 && uniform(rng) < 0.5) return 0.5 * std::exp(-log_range_ * uniform(rng));
    return 0.5 * uniform(rng);
  }
  [[nodiscard]] double density(double share) const {
    return log_range_ > 0 ? 1 + 0.5 / (share * log_range_) : 2;
  }

 private:
  double log_range_;
};

}  // namespace

Jumps::Jumps(const MixtureState& state)
    : whole_(Cluster::blank(*state.family)),
      light_(whole_),
      heavy_(whole_),
      imagined_(whole_.statistics),
      dimension_(static_cast<double>(state.family->moment_dimension())),
      closeness_(0.16 * std::pow(0.5 * dimension_, 0.75)) {}

Index Jumps::run(MixtureState& state, Atoms& atoms, Index count, Workers& workers) {
  judge_.reset();
  listed_weight_ = std::accumulate(atoms.weights.begin(), atoms.weights.end(), 0.0);
  Index accepted = 0;
  bool is_cutting = uniform(state.rng) < 0.5;
  for (Index attempt = 0; attempt < count; ++attempt) {
    if (is_cutting ? try_cut(state, atoms, workers) : try_fusion(state, atoms, workers)) {
      ++accepted;
    } else {
      is_cutting = !is_cutting;
    }
    // The number of atoms and their prior scale pull on each other.
    if (attempt % kAttemptsPerUpdate == kAttemptsPerUpdate - 1) {
      state.family->update_hyperparameters(atoms.components, state.rng);
      state.work += state.costs.cluster;
    }
  }
  return accepted;
}

void Jumps::imagine(MixtureState& state, ConstValues whole, Cut cut) {
  // The parts differ from the whole in their third moments, by about share / count, and the data
  // can tell once that passes 1 / √rows. Smaller counts let any pair be fused, however far apart.
  // The random factor has the same law in both directions.
  const double rows = cut.weight * static_cast<double>(state.n_rows);
  const double count = uniform(state.rng) * closeness_ * cut.share() * std::sqrt(rows);
  state.family->expect(whole, count, imagined_);
  state.work += 3 * state.costs.cluster;
}

double Jumps::log_cut_ratio(MixtureState& state, const Atoms& atoms, double extra, Cut cut,
                            ConstValues whole, ConstValues light, ConstValues heavy) const {
  // A cut picks its atom by weight, which cancels the weight in the Jacobian; a fusion picks the
  // lighter atom evenly, from all but the heaviest.
  const Family& family = *state.family;
  const double choices = (static_cast<double>(atoms.size()) + extra) / listed_weight_;
  return state.prior.log_cut_ratio(extra, cut.light, cut.heavy(), atoms.weights) +
         family.log_prior(light) + family.log_prior(heavy) - family.log_prior(whole) -
         family.log_proposal(imagined_, light) -
         std::log(choices * ShareLaw(state, cut.weight).density(cut.share())) -
         dimension_ * std::log(1 - cut.share());
}

double Jumps::weigh_partners(MixtureState& state, const Atoms& atoms, ConstValues light,
                             double weight) {
  const Family& family = *state.family;
  const double own_fit = family.log_likelihood(light_.statistics, light);
  affinities_.assign(atoms.size() + 1, 0);
  double sum = affinities_.back() = kNoPartner;
  // Listed without a branch, which would be a toss-up for each atom.
  Index* next = room(heavier_, atoms.size() + 1);
  for (Index atom = 0; atom < atoms.size(); ++atom) {
    *next = atom;
    next += atoms.weights[atom] > weight;
  }
  for (const Index atom : std::span(heavier_.data(), next)) {
    const double fit = family.log_likelihood(light_.statistics, atoms.components[atom].parameters);
    // A falling power of the Kullback-Leibler divergence, which grows with the dimension.
    const double nearness = 1 / (1 + std::abs(own_fit - fit) / (weight * 2.5 * dimension_));
    const double square = nearness * nearness;
    sum += affinities_[atom] = square > 0 ? square * square : 0;
  }
  state.work += 20 + 0.05 * state.costs.cluster * static_cast<double>(atoms.size());
  return sum;
}

bool Jumps::try_cut(MixtureState& state, Atoms& atoms, Workers& workers) {
  const Family& family = *state.family;
  const Index atom = categorical(state.rng, atoms.weights);
  const double weight = atoms.weights[atom];
  const Cut cut{weight, weight * ShareLaw(state, weight).draw(state.rng)};
  state.work += 20;
  if (cut.light <= PartitionPrior::smallest_weight(state.n_rows) ||
      !state.prior.can_list_atoms(state.n_rows, 1)) {
    return false;
  }
  const Component whole = atoms.components[atom];
  imagine(state, whole.parameters, cut);
  family.propose(imagined_, light_.parameters, state.rng);
  family.expect(light_.parameters, cut.light, light_.statistics);
  family.expect(whole.parameters, weight, heavy_.statistics);
  family.subtract(light_.statistics, heavy_.statistics);
  if (!family.match(heavy_.statistics, heavy_.parameters)) return false;

  const double log_ratio =
      log_cut_ratio(state, atoms, 0, cut, whole.parameters, light_.parameters, heavy_.parameters);
  if (!std::isfinite(log_ratio)) return false;
  const std::array added{Component{light_.parameters, std::log(cut.light) - state.baseline},
                         Component{heavy_.parameters, std::log(cut.heavy()) - state.baseline}};
  const double margin = judge_.margin(state, atoms, {{&atom, 1}, added, log_ratio, 0}, workers);
  if (!(margin > 0)) return false;

  // The chance that a fusion would pick this partner is at most 1, so it could wait until now.
  atoms.weights[atom] = cut.heavy();
  atoms.components[atom] = added[1];
  const double affinities = weigh_partners(state, atoms, light_.parameters, cut.light);
  if (!(margin > std::log(affinities / affinities_[atom]))) {
    atoms.weights[atom] = weight;
    atoms.components[atom] = whole;
    return false;
  }

  // Swapping leaves the parameters where the components point.
  judge_.adopt(state);
  state[atoms.slots[atom]].parameters.swap(heavy_.parameters);
  const Label slot = state.acquire();
  state[slot].parameters.swap(light_.parameters);
  atoms.add(state, slot, cut.light);
  state.prior.add_atoms(1);
  return true;
}

bool Jumps::try_fusion(MixtureState& state, Atoms& atoms, Workers& workers) {
  const Family& family = *state.family;
  if (atoms.size() < 2) return false;
  Index light = uniform_index(state.rng, atoms.size() - 1);
  light += light >= std::ranges::max_element(atoms.weights) - atoms.weights.begin();
  const double light_weight = atoms.weights[light];
  const ConstValues light_parameters = atoms.components[light].parameters;
  family.expect(light_parameters, light_weight, light_.statistics);
  state.work += 0.4 * state.costs.cluster;
  const double affinities = weigh_partners(state, atoms, light_parameters, light_weight);
  const Index heavy = categorical(state.rng, affinities_);
  if (heavy == atoms.size()) return false;

  const Cut cut{light_weight + atoms.weights[heavy], light_weight};
  const ConstValues heavy_parameters = atoms.components[heavy].parameters;
  family.expect(heavy_parameters, atoms.weights[heavy], whole_.statistics);
  family.add(light_.statistics, whole_.statistics);
  if (!family.match(whole_.statistics, whole_.parameters)) return false;
  imagine(state, whole_.parameters, cut);
  const double log_ratio =
      -log_cut_ratio(state, atoms, -1, cut, whole_.parameters, light_parameters, heavy_parameters);
  if (!std::isfinite(log_ratio)) return false;
  const std::array removed{light, heavy};
  const Component added{whole_.parameters, std::log(cut.weight) - state.baseline};
  const double log_odds = std::log(affinities / affinities_[heavy]);
  if (!(judge_.margin(state, atoms, {removed, {&added, 1}, log_ratio, log_odds}, workers) > 0)) {
    return false;
  }

  judge_.adopt(state);
  state[atoms.slots[heavy]].parameters.swap(whole_.parameters);
  atoms.weights[heavy] = cut.weight;
  atoms.components[heavy] = added;
  atoms.retire(light);
  state.prior.add_atoms(-1);
  return true;
}

}  // namespace dimmix
