#include "franchise/rows.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dimmix/mixture/search.hpp"
#include "dimmix/random/variates.hpp"
#include "mixture/tally.hpp"

namespace dimmix {
namespace {

constexpr Index kBlock = 256;

class RowEmissions final : public Emissions {
 public:
  explicit RowEmissions(std::unique_ptr<Family> family)
      : family_(std::move(family)),
        costs_(family_->costs()),
        baseline_(family_->typical_log_density()),
        blank_(Cluster::blank(*family_)) {
    for (Index row = 0; row < family_->n_rows(); ++row) has_gaps_ |= family_->is_incomplete(row);
    // The search replaces these, but a state can be restored only over latents of the same size.
    Generator fixed;
    family_->start_latents(fixed);
  }

  [[nodiscard]] std::unique_ptr<Emissions> clone() const override {
    return std::make_unique<RowEmissions>(*this);
  }
  [[nodiscard]] Index n_items() const override { return family_->n_rows(); }
  [[nodiscard]] bool is_collapsed() const override { return false; }
  [[nodiscard]] Index most_dishes() const override { return n_items() + 65'536; }

  /// The clusters that a mixture's search finds in the pooled rows.
  std::vector<Label> first_labels(Index most, Index chain, Generator& rng) override {
    const CountPrior counts =
        most < most_dishes() ? CountPrior::uniform(1, most + 1.0) : CountPrior::geometric(0.1);
    MixtureState pooled(PartitionPrior(PartitionLaw::finite_mixture(counts, 1)), family_->clone(),
                        Generator(rng()));
    Moves moves(pooled);
    Workers workers;
    Search search;
    Search::start(pooled, moves, chain);
    while (!search.is_done()) search.round(pooled, moves, workers);
    family_ = pooled.family;
    work += pooled.work;
    return pooled.numbered_labels();
  }

  void assign(std::span<const Label> labels, Index n_slots, Generator& rng) override {
    slots_.assign(n_slots, blank_);
    summarise(labels);
    for (Cluster& slot : slots_) family_->estimate(slot.statistics, slot.parameters, rng);
  }

  void open(Label dish, Generator& rng) override {
    if (dish >= std::ssize(slots_)) slots_.resize(dish + 1, blank_);
    family_->propose(blank_.statistics, slots_[dish].parameters, rng);
    work += costs_.cluster;
  }

  /// Statistics are summed afresh before they are read.
  void move(Items /*items*/, Label /*from*/, Label /*to*/) override {}

  /// Draws the group's weights, and then all labels independently.
  Index draw_labels(Menu& menu, Index first, Index last, Label* labels, Generator& rng) override {
    components_.clear();
    double top = -kInfinity;
    for (const Label dish : menu.offered) {
      const double shape = std::exchange(menu.counts[dish], 0) + double{menu.masses[dish]};
      components_.push_back({slots_[dish].parameters, log_gamma_variate(rng, shape)});
      top = std::max(top, components_.back().log_weight);
    }
    for (Component& one : components_)
      one.log_weight = std::max(one.log_weight - top, -1e30) - baseline_;
    const Index count = std::ssize(components_);
    const kernels::Table& kernels = kernels::active();
    float* uniforms = room(uniforms_, kBlock + 2 * kernels::kGroup * count);
    Label* drawn = scratch_.get<Label>(kBlock);
    for (Index row = first; row < last;) {
      // Blocks start on multiples of their length, where families read their rows fastest.
      const Index length = std::min(kBlock - row % kBlock, last - row);
      kernels.uniforms(rng(), 0, length, uniforms);
      kernels.draw_labels({densities({row, length}), kBlock, count, length}, uniforms,
                          menu.offered.data(), uniforms + kBlock, drawn);
      for (Index at = 0; at < length; ++at) ++menu.counts[labels[row++] = drawn[at]];
    }
    work += 40 * count + 2 * (last - first);
    return last;
  }

  void score(Items items, Label /*own*/, std::span<const Label> dishes, Values out) override {
    components_.clear();
    for (const Label dish : dishes) components_.push_back({slots_[dish].parameters, -baseline_});
    std::ranges::fill(out, 0);
    for (Index first = 0; first < std::ssize(items); first += kBlock) {
      const Index length = std::min(kBlock, std::ssize(items) - first);
      const float* values = densities(Rows(items).part(first, length));
      for (double& sum : out) {
        sum = std::accumulate(values, values + length, sum);
        values += kBlock;
      }
    }
    const double top = std::ranges::max(out);
    for (double& value : out) value = std::exp(value - top);
    work += static_cast<double>(dishes.size() * (items.size() + 10));
  }

  void update(std::span<const Label> labels, std::span<const Label> dishes, bool learns,
              Generator& rng) override {
    if (family_->has_latents()) {
      // Closed slots stand in with a dish's parameters, so that nothing depends on what they held.
      components_.assign(dishes.back() + 1, {slots_[dishes.front()].parameters});
      for (const Label dish : dishes) components_[dish] = {slots_[dish].parameters};
      if (learns) family_->update_latent_law({0, n_items()}, labels.data(), components_, rng);
      family_->redraw_latents({0, n_items()}, labels.data(), components_, rng);
      work += 20 * costs_.row * n_items();
    }
    summarise(labels);
    components_.clear();
    for (const Label dish : dishes) {
      family_->update(slots_[dish].statistics, slots_[dish].parameters, rng);
      components_.push_back({slots_[dish].parameters});
    }
    family_->update_hyperparameters(components_, rng);
    work += 1.5 * costs_.cluster * static_cast<double>(dishes.size() + 1);
  }

  void begin_division(Items items) override {
    divided_ = items;
    n_dealt_ = guessed_from_ = guessed_to_ = 0;
    sides_.fill(blank_);
    for (auto& rows : unsummed_) rows.clear();
  }

  /// The guides are fitted again whenever the rows dealt have grown by half.
  std::array<double, 2> guess_next(Generator& rng) override {
    if (n_dealt_ >= guessed_to_) {
      sum_sides();
      components_.clear();
      for (Cluster& side : sides_) {
        family_->estimate(side.statistics, side.parameters, rng);
        components_.push_back({side.parameters, -baseline_});
      }
      guessed_from_ = n_dealt_;
      guessed_to_ = std::min(n_dealt_ + std::min(n_dealt_ / 2, kBlock), std::ssize(divided_));
      guesses_ = densities(Rows(divided_).part(guessed_from_, guessed_to_ - guessed_from_));
      work += 2 * costs_.cluster;
    }
    const float* guess = guesses_ + (n_dealt_ - guessed_from_);
    return {1, std::exp(std::clamp(double{guess[kBlock]} - guess[0], -50.0, 50.0))};
  }

  void deal_next(Label side) override { unsummed_[side].push_back(divided_[n_dealt_++]); }

  double weigh_division(std::array<Label, 2> dishes, Generator& rng) override {
    sum_sides();
    whole_ = sides_[0];
    family_->add(sides_[1].statistics, whole_.statistics);
    const auto evidence = [&](Cluster& cluster, bool exists, Label dish) {
      if (exists) {
        cluster.parameters = slots_[dish].parameters;
      } else {
        family_->propose(cluster.statistics, cluster.parameters, rng);
      }
      return family_->log_evidence(cluster.statistics, cluster.parameters);
    };
    const bool is_split = dishes[0] != dishes[1];
    work += 5 * costs_.cluster;
    double ratio = -evidence(whole_, !is_split, dishes[0]);
    for (const Label side : {0, 1}) ratio += evidence(sides_[side], is_split, dishes[side]);
    return ratio;
  }

  void adopt_division(std::array<Label, 2> dishes) override {
    for (const Label side : {0, 1}) {
      slots_[dishes[side]] = dishes[0] == dishes[1] ? whole_ : sides_[side];
    }
  }

  double log_joint(std::span<const Label> dishes) override {
    double sum = family_->log_hyperprior();
    for (const Label dish : dishes) sum += slots_[dish].log_density(*family_);
    return sum;
  }

  void add_traces(std::vector<Trace>& traces) const override {
    dimmix::add_traces(*family_, traces);
  }
  void observe(Values out) const override { family_->trace(out); }

  void describe(std::span<const Label> dishes, Snapshot& snapshot) const override {
    for (const Label dish : dishes) slots_[dish].add_to(snapshot, *family_);
    snapshot.hyperparameters = family_->hyperparameters();
  }
  [[nodiscard]] Index stored_size() const override { return family_->stored_size(); }

  void archive(Archive& archive, std::span<const Label> labels, std::span<const Label> dishes,
               Index n_slots) override {
    if (archive.is_restoring()) slots_.assign(n_slots, blank_);
    archive_clusters(archive, "parameters", slots_, dishes, &Cluster::parameters);
    archive_family(archive, *family_);
    if (archive.is_restoring()) summarise(labels);
  }

 private:
  /// Under `components_`, kBlock apart. Missing cells are summed out, since an imputed one would
  /// hold its row in place; `update` draws them again before any statistics are read.
  const float* densities(Rows rows) {
    const Index count = std::ssize(components_);
    float* values = scratch_.get<float>(count * kBlock);
    family_->log_density(components_, rows, values, kBlock, scratch_.inner());
    for (Index at = 0; has_gaps_ && at < rows.size(); ++at) {
      if (!family_->is_incomplete(rows[at])) continue;
      float* own = scratch_.get<float, 1>(count * kernels::kGroup);
      family_->log_observed_density(components_, rows.part(at, 1), own, kernels::kGroup,
                                    scratch_.inner());
      for (Index k = 0; k < count; ++k) values[k * kBlock + at] = own[k * kernels::kGroup];
      work += count * (30 + 8 * costs_.row);
    }
    work += 50 + (costs_.row + count * costs_.density) * padded(rows.size());
    return values;
  }

  void summarise(std::span<const Label> labels) {
    group_rows(
        n_items(), std::ssize(slots_), std::identity{}, [&](Index row) { return labels[row]; },
        scratch_,
        [&](Index slot, Items rows) {
          family_->summarise(rows, slots_[slot].statistics, scratch_.inner());
        });
    work += (2 + costs_.row) * n_items();
  }

  void sum_sides() {
    whole_ = blank_;
    for (const Label side : {0, 1}) {
      if (unsummed_[side].empty()) continue;
      family_->summarise(unsummed_[side], whole_.statistics, scratch_.inner());
      family_->add(whole_.statistics, sides_[side].statistics);
      unsummed_[side].clear();
    }
  }

  Cloned<Family> family_;
  Family::Costs costs_;
  double baseline_;
  Cluster blank_;
  bool has_gaps_ = false;
  std::vector<Cluster> slots_;

  Scratch scratch_;
  Buffer<float> uniforms_;
  std::vector<Component> components_;
  Items divided_;
  Index n_dealt_ = 0;
  Index guessed_from_ = 0;
  Index guessed_to_ = 0;
  const float* guesses_ = nullptr;
  std::array<std::vector<Row>, 2> unsummed_;
  std::array<Cluster, 2> sides_;
  Cluster whole_;
};

}  // namespace

std::unique_ptr<Emissions> row_emissions(std::unique_ptr<Family> family) {
  return std::make_unique<RowEmissions>(std::move(family));
}

}  // namespace dimmix
