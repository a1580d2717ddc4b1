#include "dimmix/chain/chain.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

namespace dimmix {
namespace {

// Warm-up runs in windows that end after 8, 16, 32, ... sweeps.
constexpr Index kFirstWindow = 8;
constexpr Index kAmpleSweeps = 1024;
constexpr double kAmpleWork = 1e7;
constexpr Index kMostSweeps = 16384;
constexpr double kMostWork = 2e10;

constexpr Index kMostSizeDraws = 65536;
constexpr Index kMostSnapshots = 256;
constexpr double kSnapshotBudget = 8e6;

Index stride_for(Index n_draws, Index capacity) {
  const auto least = static_cast<std::size_t>((n_draws + capacity - 1) / capacity);
  return static_cast<Index>(std::bit_ceil(least));
}

class Allowance {
 public:
  Allowance(const Limits& limits, const Chain& chain)
      : limits_(limits), chain_(chain), first_work_(chain.work()) {}

  [[nodiscard]] bool lasts() const {
    if (limits_.cancel != nullptr && *limits_.cancel) return false;
    return chain_.work() - first_work_ < limits_.work &&
           (limits_.seconds == kInfinity ||
            Clock::now() - start_ < std::chrono::duration<double>(limits_.seconds));
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Limits& limits_;
  const Chain& chain_;
  double first_work_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace

Generator Chain::generator_of(std::uint64_t seed, Index number) {
  require(number >= 0, "a chain's number cannot be negative; got ", number);
  return Generator(seed, number);
}

void Chain::require_draw() const {
  require(!is_searching(), "a chain has no draw until its search has ended");
}

std::vector<double> Chain::warm_up(const Limits& limits) {
  require(most_snapshots_ == 0, "warm-up cannot go on once a chain has begun to draw");
  Workers workers(limits.n_threads);
  const Allowance allowance(limits, *this);
  while (is_searching() && allowance.lasts()) {
    search(workers);
    work_in_search_ = work();
  }
  std::vector<double> log_joints;
  while (!is_searching() && std::ssize(log_joints) < limits.count && allowance.lasts()) {
    if (limits.count == Limits::kUnlimited && is_settled_) break;
    log_joints.push_back(warm_up_sweep(workers));
  }
  return log_joints;
}

double Chain::warm_up_sweep(Workers& workers) {
  sweep(workers);
  std::vector<double> observed(traces().size());
  observe(observed);
  double& sum = window_[0];
  double& squares = window_[1];
  double& last_mean = window_[2];
  sum += observed[0];
  squares += observed[0] * observed[0];
  const Index done = ++n_warmup_sweeps_;
  if (done < kFirstWindow || !std::has_single_bit(static_cast<std::size_t>(done)))
    return observed[0];

  const auto length = static_cast<double>(std::max(done / 2, kFirstWindow));
  const double mean = sum / length;
  const double deviation = std::sqrt(std::max(squares / length - mean * mean, 0.0));
  const double spent = work() - work_in_search_;
  const bool is_level = mean - last_mean <= deviation;
  is_settled_ = (is_level && (done >= kAmpleSweeps || spent >= kAmpleWork)) ||
                done >= kMostSweeps || spent >= kMostWork || is_settled_;
  window_ = {0, 0, mean};
  tune(workers);
  return observed[0];
}

Draws Chain::sample(const Limits& limits, Index thin) {
  require(thin >= 1, "thin must be at least 1; got ", thin);
  Workers workers(limits.n_threads);
  if (most_snapshots_ == 0) {
    tune(workers);
    most_snapshots_ = static_cast<Index>(
        std::clamp<double>(kSnapshotBudget / snapshot_bytes(), 4, kMostSnapshots));
  }
  Draws draws;
  draws.traces = traces();
  draws.size_stride = stride_for(n_draws_, kMostSizeDraws);
  draws.snapshot_stride = stride_for(n_draws_, most_snapshots_);
  std::vector<double> observed(draws.traces.size());
  const Allowance allowance(limits, *this);
  for (Index done = 0; done < limits.count && allowance.lasts();) {
    sweep(workers);
    if (++sweeps_since_draw_ < thin) continue;
    sweeps_since_draw_ = 0;
    record(draws, observed);
    ++done;
    const auto& kept = draws.snapshots;
    if (!kept.empty() && std::ssize(kept) * std::ssize(kept.back().labels) > limits.labels) break;
  }
  return draws;
}

void Chain::record(Draws& draws, Values observed) {
  const Index draw = n_draws_++;
  observe(observed);
  for (std::size_t at = 0; at < observed.size(); ++at) {
    draws.traces[at].values.push_back(observed[at]);
  }
  if (n_draws_ > draws.size_stride * kMostSizeDraws ||
      n_draws_ > draws.snapshot_stride * most_snapshots_) {
    draws.size_stride = stride_for(n_draws_, kMostSizeDraws);
    draws.snapshot_stride = stride_for(n_draws_, most_snapshots_);
    draws.prune();
  }
  if ((draw & (draws.size_stride - 1)) == 0) {
    for (const Index size : sizes()) {
      draws.size_draws.push_back(draw);
      draws.sizes.push_back(size);
    }
  }
  if ((draw & (draws.snapshot_stride - 1)) == 0) {
    draws.snapshots.push_back(snapshot());
    draws.snapshots.back().draw = draw;
  }
}

Fields Chain::save() {
  Fields fields;
  Archive saving = Archive::saving(fields);
  archive_all(saving);
  return fields;
}

void Chain::restore(const Fields& fields) {
  Archive restoring = Archive::restoring(fields);
  archive_all(restoring);
}

void Chain::archive_all(Archive& archive) {
  archive.count("n_warmup_sweeps", n_warmup_sweeps_);
  archive.count("n_draws", n_draws_);
  archive.count("sweeps_since_draw", sweeps_since_draw_);
  archive.count("most_snapshots", most_snapshots_, kMostSnapshots);
  archive.field("is_settled", is_settled_);
  archive.amount("work_in_search", work_in_search_);
  archive.field("warmup_window", window_);
  Archive::check(window_.size() == 3, "warmup_window");
  this->archive(archive);
  Archive::check(most_snapshots_ == 0 || !is_searching(), "most_snapshots");
}

}  // namespace dimmix
