#include "dimmix/mixture/collapsed_gibbs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace dimmix {
namespace {

constexpr float kImpossible = -3e38F;

/// Scores rows under the clusters' present parameters.
class KeptParameters final : public Predictive {
 public:
  KeptParameters(const MixtureState& state, Scratch& scratch) : state_(state), scratch_(scratch) {}

  void set_cluster(Label /*cluster*/, ConstValues /*statistics*/) override {}
  void set_window(Rows rows) override { rows_ = rows; }

  void score(Label cluster, const Label* labels, double offset, double member_offset,
             float* out) override {
    const Component component{state_[cluster].parameters, offset};
    state_.family->log_density({&component, 1}, rows_, out, kWindow, scratch_);
    const auto correction = static_cast<float>(member_offset - offset);
    for (Index lane = 0; lane < kWindow; ++lane)
      out[lane] += labels[lane] == cluster ? correction : 0;
  }

 private:
  const MixtureState& state_;
  Scratch& scratch_;
  Rows rows_{0, 0};
};

}  // namespace

/// One run. All rows of a window draw their labels at once; the draws hold up to the first row that
/// moves, and the later rows then draw again, with the same uniforms, from the updated scores.
struct CollapsedGibbs::Pass {
  CollapsedGibbs& memory;
  MixtureState& state;
  Workers& workers;
  Predictive& predictive;
  /// The empty slot that stands for a new cluster.
  Label spare = 0;
  Index n_events = 0;
  std::vector<double> log_weights = {};
  std::vector<double> member_log_weights = {};
  double log_open = 0;
  double log_reopen = 0;
  std::array<Row, kWindow> rows = {};
  alignas(64) std::array<Label, kWindow> labels = {};
  alignas(64) std::array<float, kWindow> under_spare = {};

  [[nodiscard]] bool keeps_parameters() const { return !memory.summed_out_; }
  [[nodiscard]] float* scores_of(Index position) const {
    return &memory.scores_[(position + 1) * kWindow];
  }

  void take_spare() {
    spare = keeps_parameters() ? state.acquire_from_prior() : state.acquire();
    predictive.set_cluster(spare, state[spare].statistics);
  }

  void note_cluster(Label slot) {
    const double size = state[slot].size();
    const double weight = size + state.prior.join_offset();
    predictive.set_cluster(slot, state[slot].statistics);
    room(log_weights, slot + 1)[slot] = std::log(weight) - state.baseline;
    room(member_log_weights, slot + 1)[slot] =
        (size > 1 ? std::log(weight - 1) : 0) - state.baseline;
    state.work += keeps_parameters() ? 20 : state.costs.cluster + 60;
  }

  void note_count() {
    const Index t = state.n_clusters();
    const auto log_weight = [&](Index others) {
      return std::max<double>(state.prior.log_open_weight(state.n_rows, others), kImpossible);
    };
    log_open = t < state.n_rows ? log_weight(t) : kImpossible;
    log_reopen = log_weight(t - 1);
    memory.names_.assign(1, spare);
    memory.names_.insert(memory.names_.end(), state.occupied.begin(), state.occupied.end());
    room(memory.scores_, (t + 1) * kWindow);
    room(memory.cumulative_, 2 * (t + 1) * kWindow);
  }

  // A row alone in its cluster has no new cluster to open, but may reopen its own.
  void score_cluster(Index position) {
    const Label slot = state.occupied[position];
    float* scores = scores_of(position);
    predictive.score(slot, labels.data(), log_weights[slot], member_log_weights[slot], scores);
    if (state[slot].size() > 1) return;
    for (Index lane = 0; lane < kWindow; ++lane) {
      if (labels[lane] != slot) continue;
      const float density = keeps_parameters() ? scores[lane] : under_spare[lane];
      scores[lane] = density + static_cast<float>(log_reopen);
    }
  }

  void score_new_cluster() {
    float* scores = scores_of(-1);
    for (Index lane = 0; lane < kWindow; ++lane) {
      const bool is_alone = state[labels[lane]].size() == 1;
      scores[lane] = is_alone ? kImpossible : under_spare[lane] + static_cast<float>(log_open);
    }
  }

  void score_all() {
    predictive.score(spare, labels.data(), -state.baseline, -state.baseline, under_spare.data());
    for (Index position = 0; position < state.n_clusters(); ++position) score_cluster(position);
    score_new_cluster();
    state.work += static_cast<double>(state.n_clusters() + 1) * (12 + 100 * state.costs.density);
  }

  void move_statistics(Row row, Label from, Label to) {
    const Family& family = *state.family;
    const Values part = memory.row_statistics_;
    family.summarise({&row, 1}, part, workers.scratch());
    family.add(part, state[to].statistics);
    state.labels[row] = to;
    if (state[from].size() == 1) {
      std::ranges::fill(state[from].statistics, 0);
    } else if (!family.subtract(part, state[from].statistics)) {
      state.recount(workers);
    }
    state.work += 60 + 4 * state.costs.row;
  }

  void move(Index lane, Label to) {
    const Label from = labels[lane];
    move_statistics(rows[lane], from, to);
    // Lanes past the window's end repeat its last row.
    for (Index other = lane; other < kWindow; ++other) labels[other] = state.labels[rows[other]];
    note_cluster(to);
    const bool closes = state[from].size() == 0;
    if (!closes) note_cluster(from);
    if (to != spare && !closes) {
      for (Index position = 0; position < state.n_clusters(); ++position) {
        const Label slot = state.occupied[position];
        if (slot == from || slot == to) score_cluster(position);
      }
      return score_new_cluster();
    }
    if (closes) {
      std::erase(state.occupied, from);
      state.release(std::exchange(spare, from));
      predictive.set_cluster(spare, state[spare].statistics);
    } else {
      state.occupied.push_back(to);
      take_spare();
    }
    ++n_events;
    note_count();
    score_all();
  }

  void visit(Rows window, const float* uniforms) {
    for (Index lane = 0; lane < kWindow; ++lane) {
      rows[lane] = static_cast<Row>(window[std::min(lane, window.size() - 1)]);
      labels[lane] = state.labels[rows[lane]];
    }
    predictive.set_window(window);
    score_all();
    alignas(64) std::array<Label, kWindow> drawn{};
    for (Index lane = 0; lane < window.size(); ++lane) {
      state.kernels->draw_labels({scores_of(-1), kWindow, std::ssize(memory.names_), kWindow},
                                 uniforms, memory.names_.data(), memory.cumulative_.data(),
                                 drawn.data());
      while (lane < window.size() && drawn[lane] == labels[lane]) ++lane;
      if (lane < window.size()) move(lane, drawn[lane]);
    }
  }
};

CollapsedGibbs::CollapsedGibbs(const MixtureState& state)
    : summed_out_(state.family->predictive()), row_statistics_(state.family->statistics_size()) {}

Index CollapsedGibbs::run(MixtureState& state, Rows rows, Workers& workers) {
  // Rows share one batch of uniforms and, where parameters are kept, one spare.
  constexpr Index kBatch = 4 * kWindow;
  KeptParameters kept(state, workers.scratch());
  Pass pass{*this, state, workers, summed_out_ ? *summed_out_ : kept};
  for (const Label slot : state.occupied) pass.note_cluster(slot);
  pass.take_spare();
  pass.note_count();
  const std::uint64_t key = state.rng();
  alignas(64) std::array<float, kBatch> uniforms{};
  for (Index first = 0; first < rows.size(); first += kWindow) {
    if (first % kBatch == 0) {
      state.kernels->uniforms(key, first, kBatch, uniforms.data());
      if (first > 0 && !summed_out_) {
        Cluster& spare = state[pass.spare];
        state.family->propose(spare.statistics, spare.parameters, state.rng);
        state.work += state.costs.cluster;
      }
    }
    pass.visit(rows.part(first, std::min(kWindow, rows.size() - first)), &uniforms[first % kBatch]);
  }
  state.release(pass.spare);
  return pass.n_events;
}

}  // namespace dimmix
