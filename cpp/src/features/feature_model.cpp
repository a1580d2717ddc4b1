#include "dimmix/features/feature_model.hpp"

#include <algorithm>
#include <cmath>

#include "dimmix/features/moves.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

using Kind = FeatureOptions::Sampler;

constexpr Index kMostJumps = 16;

}  // namespace

FeatureModel::FeatureModel(FeaturePrior prior, LinearGaussian family, FeatureOptions options)
    : prior_(std::move(prior)),
      family_(std::make_shared<const LinearGaussian>(std::move(family))),
      options_(options) {
  if (!prior_.alpha) return;
  require(prior_.law.count_prior() == nullptr, "only the Indian buffet process has an alpha");
  prior_.alpha->check("alpha");
}

FeatureChain FeatureModel::chain(std::uint64_t seed, Index number) const {
  return {*this, seed, number};
}

FeatureChain::FeatureChain(const FeatureModel& model, std::uint64_t seed, Index number)
    : options_(model.options_),
      state_(model.prior_, model.family_, features::Search::first_rows(model.family_->n_rows()),
             generator_of(seed, number)) {
  features::Search::scatter(state_, number);
}

std::unique_ptr<Chain> FeatureChain::clone() const { return std::make_unique<FeatureChain>(*this); }

void FeatureChain::search(Workers& workers) {
  if (options_.search) search_.round(state_, workers);
  if (search_.is_done() || !options_.search) tune(workers);
}

void FeatureChain::tune(Workers& workers) {
  search_.finish(state_, workers);
  // Each of the other kinds of move gets a share of the blocked pass's work, and a little more.
  constexpr double kSpareWork = 5000;
  const Index n = state_.n_rows;
  const double pass = n * features::blocked_row_work(state_);
  const auto affordable = [&](double share, double each, Index least, Index most) {
    return std::clamp(static_cast<Index>((share * pass + kSpareWork) / each), least, most);
  };
  n_jumps_ = options_.jumps ? affordable(0.6, features::jump_work(state_), 3, kMostJumps) : 0;
  n_collapsed_rows_ = affordable(0.5, features::collapsed_row_work(state_), 1, n);
  if (options_.sampler != Kind::automatic) {
    n_collapsed_rows_ = options_.sampler == Kind::collapsed ? n : 1;
  }
}

void FeatureChain::sweep(Workers& workers) {
  for (Index done = 0; done < n_jumps_; ++done) features::jump(state_, workers);
  if (options_.jumps) features::flip_complements(state_, workers);
  features::collapsed_rows(state_, uniform_index(state_.rng, state_.n_rows), n_collapsed_rows_);
  state_.draw_loadings();
  features::blocked_rows(state_, workers, {.moves_features = options_.sampler != Kind::collapsed});
  state_.draw_scalars();
  state_.work += 2 * features::Regression::work(state_.design.width(), state_.n_columns());
}

std::vector<Trace> FeatureChain::traces() const {
  std::vector<Trace> traces{{"log_joint"}, {"n_features", true}};
  if (state_.prior.law.count_prior() != nullptr) traces.push_back({"n_components", true});
  if (state_.prior.alpha) traces.push_back({"alpha"});
  if (!state_.family->options().noise_scale) traces.push_back({"noise_scale"});
  if (!state_.family->options().feature_scale) traces.push_back({"feature_scale"});
  return traces;
}

void FeatureChain::observe(Values out) {
  const LinearGaussian& family = *state_.family;
  FeatureLaw& law = state_.prior.law;
  auto next = out.begin();
  *next++ = state_.log_joint();
  *next++ = static_cast<double>(state_.n_features());
  if (law.count_prior() != nullptr) {
    Generator rng = state_.rng.aside(0);
    *next++ = law.draw_n_components(state_.n_rows, state_.n_features(), rng);
  }
  if (state_.prior.alpha) *next++ = law.alpha();
  if (!family.options().noise_scale) *next++ = family.unit() * std::sqrt(state_.variances.noise);
  if (!family.options().feature_scale) *next = family.unit() * std::sqrt(state_.variances.feature);
}

Snapshot FeatureChain::snapshot() {
  require_draw();
  const LinearGaussian& family = *state_.family;
  const FeatureLaw& law = state_.prior.law;
  const Index n = state_.n_rows;
  const Index n_bytes = (n + 7) / 8;
  Generator rng = state_.rng.aside(1);
  Snapshot snapshot;
  snapshot.labels.resize(state_.n_features() * n_bytes);
  for (Index k = 0; k < state_.n_features(); ++k) {
    state_.design.columns[k + 1].for_each(0, n, [&](Index row) {
      const Index origin = family.origin(row);
      snapshot.labels[k * n_bytes + origin / 8] |= 1 << (origin % 8);
    });
    const Index size = state_.design.size(k + 1);
    snapshot.weights.push_back(
        std::exp(log_beta_variate(rng, law.a() + size, law.b() + (n - size)).first));
  }
  for (const double cell : state_.loadings.cells()) {
    snapshot.parameters.push_back(family.unit() * cell);
  }
  for (Index column = 0; column < family.n_columns(); ++column) {
    double& intercept = snapshot.parameters[column];
    intercept = family.options().intercept ? intercept + family.centres()[column] : 0;
  }
  snapshot.hyperparameters = {family.unit() * std::sqrt(state_.variances.noise),
                              family.unit() * std::sqrt(state_.variances.feature)};
  return snapshot;
}

std::span<const Index> FeatureChain::sizes() {
  sizes_.clear();
  for (Index k = 1; k < state_.design.width(); ++k) sizes_.push_back(state_.design.size(k));
  return sizes_;
}

double FeatureChain::snapshot_bytes() const {
  return state_.design.width() * (state_.n_rows / 8.0 + 8.0 * state_.n_columns());
}

void FeatureChain::archive(Archive& archive) {
  state_.archive(archive);
  search_.archive(archive);
  Archive::check(is_searching() || state_.n_rows == state_.family->n_rows(), "n_rows");
  archive.field("n_collapsed_rows", n_collapsed_rows_);
  Archive::check(n_collapsed_rows_ >= 1 && n_collapsed_rows_ <= state_.n_rows, "n_collapsed_rows");
  archive.count("n_jumps", n_jumps_, kMostJumps);
}

}  // namespace dimmix
