#include "dimmix/franchise/franchise.hpp"

#include <numeric>

#include "chain/row_order.hpp"
#include "dimmix/random/variates.hpp"
#include "franchise/moves.hpp"
#include "franchise/rows.hpp"

namespace dimmix {
namespace {

void require_plain(const PartitionPrior& top) {
  require(top.has_weights(), "a franchise's chain does not serve a discount above 0");
  require(!top.is_dynamic(), "a franchise's chain does not serve a dynamic gamma");
}

}  // namespace

Franchise::Franchise(PartitionPrior top, GroupLaw group_law, const WordEmissions& words,
                     FranchiseMoves moves)
    : top_(std::move(top)),
      group_law_(std::move(group_law)),
      moves_(moves),
      emissions_(words.clone()),
      starts_(words.corpus().starts) {
  require_plain(top_);
}

Franchise::Franchise(PartitionPrior top, GroupLaw group_law, std::unique_ptr<Family> family,
                     std::span<const Label> groups, FranchiseMoves moves)
    : top_(std::move(top)), group_law_(std::move(group_law)), moves_(moves) {
  require_plain(top_);
  require(family != nullptr && family->n_rows() > 0, "the data have no rows");
  const Index n_rows = family->n_rows();
  require(n_rows <= kMostRows, "a franchise takes at most ", kMostRows, " rows");
  require(std::ssize(groups) == n_rows, "there are ", n_rows, " rows but ", groups.size(),
          " entries in groups");
  const auto [lowest, highest] = std::ranges::minmax(groups);
  require(lowest >= 0 && highest < n_rows, "groups must be numbered from 0");
  std::vector<Row> order = scrambled_rows(n_rows);
  std::ranges::stable_sort(order, {}, [&](Row row) { return groups[row]; });
  starts_.resize(highest + 2);
  for (const Label group : groups) ++starts_[group + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  family->reorder(order);
  emissions_ = row_emissions(std::move(family));
  order_ = std::make_shared<const std::vector<Row>>(std::move(order));
}

FranchiseChain::FranchiseChain(const Franchise& model, std::uint64_t seed, Index number)
    : model_(model),
      state_(model.top_, model.group_law_, model.starts_, model.emissions_->clone(),
             generator_of(seed, number)),
      number_(number) {
  if (model.moves_.keeps_lookups) state_.lookups.emplace();
}

std::unique_ptr<Chain> FranchiseChain::clone() const {
  return std::make_unique<FranchiseChain>(*this);
}

void FranchiseChain::search(Workers& workers) {
  search_.step(state_, model_.group_law_, number_);
  collect_work();
  if (search_.is_done()) tune(workers);
}

void FranchiseChain::tune(Workers& /*workers*/) {
  search_.finish(state_, model_.group_law_, number_);
  collect_work();
  // An attempt reads about two dishes' items, at several times a sweep's cost for each. Topics
  // seldom accept one, so they spend less on it.
  const double per_dish = state_.emissions->is_collapsed() ? 0.005 : 0.1;
  split_merge_rate_ = !model_.moves_.split_merge ? 0
                      : state_.is_small()        ? 1
                                                 : std::min(per_dish * state_.n_dishes(), 1.0);
}

void FranchiseChain::sweep(Workers& /*workers*/) {
  const Index sweep = n_sweeps_++;
  const bool learns = state_.is_small() || sweep % 4 == 0;
  state_.draw_weights();
  if (uniform(state_.rng) < split_merge_rate_) split_or_merge(state_);
  assign_directly(state_, model_.moves_.direct, learns);
  if (state_.is_small() || sweep % 8 == 0) reseat_some_groups();
  state_.update_top();
  if (state_.group_law.is_finite()) {
    const bool from_prior = uniform(state_.rng) < 0.25;
    for (Group& group : state_.groups) {
      group.breadth = state_.group_law.update_breadth(
          group.breadth, group.size(), std::ssize(group.tables), from_prior, state_.rng);
    }
  }
  state_.emissions->update(state_.labels, state_.dishes, learns, state_.rng);
  // The breadths, and the log joint that follows a sweep.
  state_.work += 2000 + 300 * std::ssize(state_.groups) + state_.n_tables;
  collect_work();
}

// Which groups, and how many of their items, depends on their sizes alone.
void FranchiseChain::reseat_some_groups() {
  const FranchiseMoves& moves = model_.moves_;
  if (!moves.items && !moves.tables) return;
  const Index n_groups = std::ssize(state_.groups);
  const Index first = uniform_index(state_.rng, n_groups);
  const Index n_items = std::ssize(state_.labels);
  Index for_tables = std::max<Index>(n_items / 25, FranchiseState::kFewItems);
  Index for_items =
      moves.items ? std::clamp<Index>(n_items / 256, FranchiseState::kFewItems, 512) : 0;
  for (Index step = 0; step < n_groups && for_tables > 0; ++step) {
    Group& group = state_.groups[(first + step) % n_groups];
    reseat(state_, group, for_items, moves.tables);
    for_items -= group.size();
    for_tables -= group.size();
  }
}

std::vector<Trace> FranchiseChain::traces() const {
  std::vector<Trace> traces{{"log_joint"}, {"n_clusters", true}, {"n_tables", true}};
  state_.top.add_traces(traces);
  const GroupLaw& law = model_.group_law_;
  if (law.is_learned()) traces.push_back({law.is_finite() ? "group_gamma" : "group_alpha"});
  state_.emissions->add_traces(traces);
  return traces;
}

void FranchiseChain::observe(Values out) {
  require_draw();
  out[0] = state_.log_joint();
  out[1] = static_cast<double>(state_.n_dishes());
  out[2] = static_cast<double>(state_.n_tables);
  out = state_.top.observe(out.subspan(3));
  if (state_.group_law.is_learned()) {
    out[0] = state_.group_law.concentration();
    out = out.subspan(1);
  }
  state_.emissions->observe(out);
}

std::span<const Index> FranchiseChain::sizes() {
  sizes_.assign(state_.n_slots(), 0);
  for (const Group& group : state_.groups) {
    for (const Table& table : group.tables) sizes_[table.dish] += table.size;
  }
  std::erase(sizes_, 0);
  return sizes_;
}

Snapshot FranchiseChain::snapshot() {
  require_draw();
  Snapshot snapshot;
  std::vector<Label> numbers(state_.n_slots());
  for (Label number = 0; number < state_.n_dishes(); ++number)
    numbers[state_.dishes[number]] = number;
  snapshot.labels.resize(state_.labels.size());
  for (Index item = 0; item < std::ssize(state_.labels); ++item) {
    snapshot.labels[model_.order_ ? (*model_.order_)[item] : item] = numbers[state_.labels[item]];
  }
  state_.emissions->describe(state_.dishes, snapshot);
  state_.top.describe(state_.table_counts(), state_.n_tables, state_.rng.aside(n_sweeps_),
                      snapshot);
  return snapshot;
}

double FranchiseChain::snapshot_bytes() const {
  const Index label_bytes = state_.n_dishes() < 200 ? 1 : 2;
  const Index numbers = (state_.n_dishes() + 1) * (state_.emissions->stored_size() + 1);
  return static_cast<double>(label_bytes * std::ssize(state_.labels) + 8 * numbers);
}

void FranchiseChain::archive(Archive& archive) {
  archive.count("number", number_, Limits::kUnlimited);
  archive.count("n_sweeps", n_sweeps_);
  archive.amount("split_merge_rate", split_merge_rate_);
  search_.archive(archive, state_, model_.group_law_);
  if (search_.has_begun()) {
    state_.archive(archive);
    state_.emissions->work = 0;
    return;
  }
  if (archive.is_restoring()) *this = FranchiseChain(Franchise(model_), 0, number_);
  archive.field("generator", state_.rng);
}

}  // namespace dimmix
