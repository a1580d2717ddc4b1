#include "dimmix/mixture/mixture.hpp"

#include <algorithm>

#include "chain/row_order.hpp"
#include "mixture/outliers.hpp"

namespace dimmix {

Mixture::Mixture(PartitionPrior prior, std::unique_ptr<Family> family, SamplerOptions options)
    : prior_(std::move(prior)), options_(options) {
  require(family != nullptr && family->n_rows() > 0, "the data have no rows");
  require(family->n_rows() <= kMostRows, "a mixture takes at most ", kMostRows, " rows");
  require(options.sampler != Sampler::blocked || prior_.has_weights(),
          "the blocked sampler does not serve a discount above 0; use the collapsed one");
  std::vector<Row> order = scrambled_rows(family->n_rows());
  family->reorder(order);
  family_ = std::move(family);
  order_ = std::make_shared<const std::vector<Row>>(std::move(order));
}

MixtureChain::MixtureChain(const Mixture& model, std::uint64_t seed, Index number)
    : model_(model),
      state_(model.prior_, model.family_->clone(), generator_of(seed, number)),
      moves_(state_) {
  Search::start(state_, moves_, number);
}

MixtureChain::MixtureChain(const MixtureChain& other)
    : Chain(other),
      model_(other.model_),
      state_(other.state_),
      moves_(state_),
      search_(other.search_),
      schedule_(other.schedule_),
      n_sweeps_(other.n_sweeps_) {}

std::unique_ptr<Chain> MixtureChain::clone() const { return std::make_unique<MixtureChain>(*this); }

void MixtureChain::search(Workers& workers) {
  search_.round(state_, moves_, workers);
  if (search_.is_done()) tune(workers);
}

void MixtureChain::sweep(Workers& workers) {
  run_sweep(state_, moves_, schedule_, n_sweeps_++, workers);
}

void MixtureChain::tune(Workers& workers) {
  search_.finish(state_, moves_, workers);
  schedule_.tune(state_, model_.options_);
  if (schedule_.pass_length < state_.n_rows || state_.family->has_row_weights()) {
    schedule_.outlying = rows_to_watch(state_, moves_, workers);
  }
}

std::vector<Trace> MixtureChain::traces() const {
  std::vector<Trace> traces{{"log_joint"}, {"n_clusters", true}};
  state_.prior.add_traces(traces);
  add_traces(*state_.family, traces);
  return traces;
}

void MixtureChain::observe(Values out) {
  out[0] = state_.log_joint();
  out[1] = static_cast<double>(state_.n_clusters());
  state_.family->trace(state_.prior.observe(out.subspan(2)));
}

Snapshot MixtureChain::snapshot() {
  require_draw();
  Snapshot snapshot;
  const std::vector<Label> numbers = state_.numbered_labels();
  snapshot.labels.resize(numbers.size());
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    snapshot.labels[(*model_.order_)[at]] = numbers[at];
  }
  for (const Label slot : state_.occupied) state_[slot].add_to(snapshot, *state_.family);
  snapshot.hyperparameters = state_.family->hyperparameters();
  state_.prior.describe(state_.sizes(), state_.n_rows, state_.rng.aside(n_sweeps_), snapshot);
  return snapshot;
}

double MixtureChain::snapshot_bytes() const {
  const Index label_bytes = state_.n_clusters() < 100 ? 1 : 2;
  const Index numbers = (state_.n_clusters() + 1) * state_.family->stored_size();
  return static_cast<double>(label_bytes * state_.n_rows + 8 * numbers);
}

void MixtureChain::archive(Archive& archive) {
  state_.archive(archive);
  search_.archive(archive);
  schedule_.archive(archive, state_.n_rows);
  archive.count("n_sweeps", n_sweeps_);
  Archive::check(is_searching() || state_.n_rows == state_.family->n_rows(), "labels");
}

}  // namespace dimmix
