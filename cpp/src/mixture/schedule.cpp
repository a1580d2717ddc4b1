#include "dimmix/mixture/schedule.hpp"

#include <algorithm>

#include "dimmix/mixture/atoms.hpp"

namespace dimmix {
namespace {

// Each extra move's work, as a multiple of the Gibbs sweep's. Where the number of clusters moves,
// the move that moves it most cheaply gets the most. Where it never does, each gets a share as
// insurance, which is smaller when sweeps are dear.
constexpr double kMostShare = 3;
constexpr double kLeastShare = 0.02;
constexpr double kInsurance = 0.4;
constexpr double kDearSweep = 3e5;
// Successes per Gibbs sweep's worth of work, at which the count half counts as moving.
constexpr double kSomeActivity = 0.005;

constexpr Index kShortestPass = 256;
constexpr double kRarestLatents = 1.0 / 128;
constexpr double kOutliersShare = 0.15;
constexpr double kMostOutliers = 32;
constexpr double kMostAttempts = 500;

}  // namespace

Rows Schedule::pass(Index sweep, Index n_rows) const {
  const Index n_passes = (n_rows + pass_length - 1) / pass_length;
  const Index first = static_cast<Index>(rates[kCollapsed] * sweep) % n_passes * pass_length;
  return {first, std::min(pass_length, n_rows - first)};
}

std::array<double, Schedule::kMoves> Schedule::shares(double gibbs_cost, double dimension) const {
  // Until the records say otherwise, jumps are expected to succeed in few dimensions.
  std::array<double, kMoves> yields = {};
  for (const Move move : {kJump, kSplitMerge, kCollapsed}) {
    const double expected = move == kJump && dimension > 0 ? 2 / (dimension * dimension) : 0;
    yields[move] = (successes_[move] + expected) / (work_[move] / gibbs_cost + 8);
  }
  const double best = std::max(std::ranges::max(yields), 1e-12);
  const double activity = best / (best + kSomeActivity);
  const double insurance = kInsurance * (0.05 + 0.95 / (1 + gibbs_cost / kDearSweep));
  for (double& yield : yields) {
    const double earned = kLeastShare + kMostShare * std::pow(yield / best, 4);
    yield = std::lerp(insurance, earned, activity);
  }
  return yields;
}

void Schedule::tune(const MixtureState& state, SamplerOptions options) {
  const auto n = static_cast<double>(state.n_rows);
  const auto dimension = static_cast<double>(state.family->moment_dimension());
  const bool is_blocked = options.sampler != Sampler::collapsed && state.prior.has_weights();
  const double labels_cost = n * row_cost(state, state.n_clusters());
  const double collapsed_row_cost = cost(kCollapsed, 10 * labels_cost / n);
  const double gibbs_cost = 200 + 1.5 * state.costs.cluster * (state.n_clusters() + 1) +
                            (is_blocked ? cost(kBlocked, labels_cost) : n * collapsed_row_cost);
  auto share = shares(gibbs_cost, is_blocked ? dimension : 0);
  // With few rows for each parameter, drawn parameters hold the rows that they were fitted to, and
  // only the moves that sum parameters out can free them.
  const double grip = dimension * static_cast<double>(state.n_clusters()) / n;
  const double needed = std::clamp(4 * grip * grip - 0.1, 0.0, 1.0) / (1 + gibbs_cost / kDearSweep);
  share[kCollapsed] = std::max(share[kCollapsed], 2 * needed);
  share[kSplitMerge] = std::max(share[kSplitMerge], needed);
  const auto rate = [&](Move move, double guess) {
    return share[move] * gibbs_cost / cost(move, guess);
  };

  rates = {};
  rates[is_blocked ? kBlocked : kCollapsed] = 1;
  pass_length = state.n_rows;
  if (is_blocked && options.sampler == Sampler::automatic) {
    const double rows = std::min(share[kCollapsed] * gibbs_cost / collapsed_row_cost, n);
    pass_length = std::min(padded(std::max(static_cast<Index>(rows), kShortestPass)), state.n_rows);
    rates[kCollapsed] = std::min(rows / static_cast<double>(pass_length), 1.0);
  }
  if (options.split_merge) {
    rates[kSplitMerge] = rate(kSplitMerge, gibbs_cost);
    if (is_blocked && dimension > 0) rates[kJump] = rate(kJump, 0.3 * gibbs_cost);
  }
  if (state.family->has_latents()) {
    double urgency = 0;
    for (const Label slot : state.occupied) {
      urgency = std::max(urgency, state.family->latent_urgency(state[slot].parameters));
    }
    const double latents_cost = cost(kLatents, 20 * state.costs.row * n);
    const double affordable = (kMostShare * gibbs_cost + kDearSweep) / latents_cost;
    rates[kLatents] = std::max(std::min(urgency, affordable), kRarestLatents);
    const double sweep_cost = gibbs_cost + rates[kLatents] * latents_cost;
    const double visit_cost = 2 * state.costs.cluster * (state.n_clusters() + 1);
    rates[kOutliers] = std::min(kOutliersShare * sweep_cost / visit_cost, kMostOutliers);
  }
  for (double& attempts : rates) attempts = std::min(attempts, kMostAttempts);
}

void Schedule::archive(Archive& archive, Index n_rows) {
  for (const auto& [name, values] : {std::pair{"move_rates", &rates},
                                     {"move_attempts", &attempts_},
                                     {"move_work", &work_},
                                     {"move_successes", &successes_}}) {
    archive.finite(name, *values);
    Archive::check(std::ranges::min(*values) >= 0, name);
  }
  archive.count("pass_length", pass_length, n_rows);
  archive.field("outlying_rows", outlying);
  Archive::check(std::ranges::max(rates) <= kMostAttempts, "move_rates");
  Archive::check(pass_length > 0 || rates[kCollapsed] == 0, "pass_length");
  Archive::check(std::ranges::all_of(outlying, [&](Row row) { return row >= 0 && row < n_rows; }) &&
                     std::ranges::adjacent_find(outlying, std::greater_equal{}) == outlying.end(),
                 "outlying_rows");
}

}  // namespace dimmix
