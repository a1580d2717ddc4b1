#include "dimmix/mixture/schedule.hpp"

#include <algorithm>

#include "dimmix/mixture/atoms.hpp"
#include "mixture/knobs.hpp"

namespace dimmix {
namespace {
KNOB(kJumpShare, 1);
KNOB(kSmShare, 0.1);
KNOB(kCgShare, 0.1);
}  // namespace

Rows Schedule::pass(Index sweep, Index n_rows) const {
  const Index n_passes = (n_rows + pass_length - 1) / pass_length;
  const Index first = static_cast<Index>(rates[kCollapsed] * sweep) % n_passes * pass_length;
  return {first, std::min(pass_length, n_rows - first)};
}

void Schedule::tune(const MixtureState& state, SamplerOptions options) {
  const auto n = static_cast<double>(state.n_rows);
  const auto t = static_cast<double>(state.n_clusters());
  const bool blocked = options.sampler != Sampler::collapsed && state.prior.has_weights();
  const double gibbs_cost =
      1.5 * t * state.costs.cluster +
      cost(blocked ? kBlocked : kCollapsed, n * row_cost(state, state.n_clusters()));
  rates = {};
  rates[kBlocked] = blocked;
  pass_length = state.n_rows;
  if (!blocked) {
    rates[kCollapsed] = 1;
  } else if (options.sampler == Sampler::automatic) {
    pass_length = std::min(state.n_rows, padded(std::max<Index>(256, state.n_rows / 256)));
    rates[kCollapsed] = std::min(1.0, kCgShare * gibbs_cost / cost(kCollapsed, 20 * pass_length));
  }
  if (options.split_merge) {
    rates[kSplitMerge] = kSmShare * gibbs_cost / cost(kSplitMerge, gibbs_cost);
    if (blocked && state.family->moment_dimension() > 0) {
      rates[kJump] = kJumpShare * gibbs_cost / cost(kJump, gibbs_cost);
    }
  }
  if (state.family->has_latents()) {
    rates[kLatents] = 1.0 / 64;
    for (const Label slot : state.occupied) {
      rates[kLatents] =
          std::max(rates[kLatents], state.family->latent_urgency(state[slot].parameters));
    }
  }
  if (std::getenv("SHOW"))
    for (int m = 0; m < kMoves; ++m)
      std::fprintf(stderr, "%d: rate %.3g cost %.0f succ %.4f%s", m, rates[m], cost(Move(m), 0),
                   successes_[m] / (attempts_[m] + 1), m + 1 == kMoves ? "\n" : " | ");
}

void Schedule::archive(Archive& archive, Index n_rows) {
  for (const auto& [name, values] : {std::pair{"move_rates", &rates},
                                     {"move_attempts", &attempts_},
                                     {"move_work", &work_},
                                     {"move_successes", &successes_}}) {
    std::vector<double> stored(values->begin(), values->end());
    archive.field(name, stored);
    Archive::check(stored.size() == kMoves && std::ranges::min(stored) >= 0, name);
    std::ranges::copy(stored, values->begin());
  }
  archive.field("pass_length", pass_length);
  archive.field("outlying_rows", outlying);
  Archive::check(std::ranges::max(rates) < 1e6, "move_rates");
  Archive::check(pass_length > 0 || rates[kCollapsed] == 0, "pass_length");
  Archive::check(std::ranges::all_of(outlying, [&](Row row) { return row >= 0 && row < n_rows; }) &&
                     std::ranges::adjacent_find(outlying, std::greater_equal{}) == outlying.end(),
                 "outlying_rows");
}

}  // namespace dimmix
