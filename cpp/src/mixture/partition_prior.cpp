#include "dimmix/mixture/partition_prior.hpp"

#include <algorithm>
#include <numeric>

#include "dimmix/core/buffer.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {

PartitionPrior::PartitionPrior(PartitionLaw law, std::optional<GammaPrior> concentration,
                               Gamma gamma)
    : law_(std::move(law)),
      hyperprior_(concentration),
      dynamic_(gamma == Gamma::divided_among_components),
      n_components_(is_finite() ? law_.count_prior()->lowest() : 0) {
  require(is_finite() || !dynamic_, "only a mixture of finite mixtures can be dynamic");
  if (!hyperprior_) return;
  hyperprior_->check();
  require_positive(law_.concentration(), "a learned concentration's starting value");
}

double PartitionPrior::join_offset() const {
  return dynamic_ ? law_.concentration() / n_components_ : law_.join_offset();
}

double PartitionPrior::log_open_weight(Index n, Index t) {
  if (!is_finite() || !conditions_on_components()) return law_.log_open_weight(n, t);
  return std::log(std::max(n_components_ - static_cast<double>(t), 0.0) * join_offset());
}

double PartitionPrior::log_split_ratio(Index n, Index t, double first, double second) {
  const double offset = join_offset();
  return log_open_weight(n, t) + log_rising(1 + offset, first - 1) -
         log_rising(second + offset, first);
}

double PartitionPrior::most_clusters() const {
  return is_finite() ? law_.count_prior()->highest() : kInfinity;
}

void PartitionPrior::update(std::span<const Index> sizes, Index n, Generator& rng) {
  if (dynamic_) {
    update_dynamic_components(sizes, n, rng);
  } else if (is_finite()) {
    n_components_ = law_.draw_n_components(n, std::ssize(sizes), rng);
  }
  if (!hyperprior_) return;
  // In this range, which serves α too, the logarithm and log Γ are accurate.
  constexpr Interval kRange{PartitionLaw::kLeastGamma, PartitionLaw::kMostGamma};
  const auto log_prob_at = [&](double value) {
    return log_prob_given(sizes, n, value, n_components_);
  };
  law_.set_concentration(hyperprior_->update(law_.concentration(), kRange, 2, log_prob_at, rng));
  cut_constants_.clear();
}

void PartitionPrior::make_room(Index t) {
  if (!is_finite()) return;
  const double wanted = std::min(static_cast<double>(t), most_clusters());
  if (wanted > n_components_) n_components_ = law_.count_prior()->next_count(wanted);
}

double PartitionPrior::log_prob_given(std::span<const Index> sizes, Index n, double concentration,
                                      double components) const {
  const auto t = static_cast<double>(sizes.size());
  const auto rows = static_cast<double>(n);
  if (!is_finite()) {  // Only the factors that depend on α.
    LogProduct opened;
    for (Index k = 1; k < std::ssize(sizes); ++k)
      opened.multiply(concentration + k * law_.discount());
    return opened.log() - log_rising(concentration + 1, rows - 1);
  }
  const double log_count = components < t ? -kInfinity : law_.count_prior()->log_pmf(components);
  if (log_count == -kInfinity) return log_count;
  const double gamma = gamma_at(concentration, components);
  double sum = log_count + log_rising(components - t + 1, t) - log_rising(gamma * components, rows);
  for (const Index size : sizes) sum += log_rising(gamma, static_cast<double>(size));
  return sum;
}

void PartitionPrior::update_dynamic_components(std::span<const Index> sizes, Index n,
                                               Generator& rng) {
  const auto log_prob_at = [&](double components) {
    return log_prob_given(sizes, n, law_.concentration(), components);
  };
  // S is the floor of a continuous variable, sliced on the log scale to suit any tail.
  const double start = std::log(n_components_ + uniform(rng));
  if (std::floor(std::exp(start)) == n_components_) {
    const double point = slice_step(rng, start, 1.0, [&](double log_count) {
      return log_prob_at(std::floor(std::exp(log_count))) + log_count;
    });
    n_components_ = std::floor(std::exp(point));
  }
  // A draw from the prior can cross holes in its support.
  const CountPrior& prior = *law_.count_prior();
  const double proposal = law_.draw_n_components(0, 0, rng);
  if (accept(rng, log_prob_at(proposal) - prior.log_pmf(proposal) - log_prob_at(n_components_) +
                      prior.log_pmf(n_components_))) {
    n_components_ = proposal;
  }
}

double PartitionPrior::log_prob(std::span<const Index> sizes, Index n) {
  const double concentration = law_.concentration();
  // Summing S out anew for every value of a learned γ would cost more than a small sweep.
  const bool given_components = is_finite() && (dynamic_ || hyperprior_);
  return (hyperprior_ ? hyperprior_->log_density(concentration) : 0) +
         (given_components ? log_prob_given(sizes, n, concentration, n_components_)
                           : law_.log_prob(sizes));
}

void PartitionPrior::describe(std::span<const Index> sizes, Index n, Generator rng,
                              Snapshot& snapshot) {
  std::vector<double>& weights = snapshot.weights;
  for (const Index size : sizes) weights.push_back(gamma_variate(rng, size + join_offset()));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  const Index t = std::ssize(sizes);
  const double open = std::exp(log_open_weight(n + 1, t));
  snapshot.new_share =
      open / (open + static_cast<double>(n) + static_cast<double>(t) * join_offset());
}

bool PartitionPrior::can_list_atoms(Index n, double extra) const {
  const double expected = is_finite() ? n_components_ + extra : 8 * law_.concentration();
  return expected <= std::max(static_cast<double>(n), 256.0);
}

void PartitionPrior::draw_weights(std::span<const Index> sizes, Index n, Generator& rng,
                                  std::vector<double>& weights) {
  const double offset = join_offset();
  const auto t = std::ssize(sizes);
  weights.clear();
  for (const Index size : sizes) weights.push_back(gamma_variate(rng, size + offset));
  double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (is_finite()) {
    // The empty atoms' weights are first held as logarithms, since they may underflow.
    for (Index k = t; k < static_cast<Index>(n_components_); ++k) {
      total += std::exp(weights.emplace_back(log_gamma_variate(rng, offset)));
    }
    log_small_weights_ = 0;
    for (double& weight : std::span(weights).subspan(t)) {
      const double log_weight = weight;
      weight = std::exp(log_weight);
      if (weight <= smallest_weight(n) * total) log_small_weights_ += log_weight - std::log(total);
    }
  } else {
    double rest = gamma_variate(rng, law_.concentration());
    total += rest;
    while (rest > smallest_weight(n) * total) {
      const double broken = -rest * std::expm1(-exponential(rng) / law_.concentration());
      weights.push_back(broken);
      rest -= broken;
    }
  }
  const auto is_small = [&](double weight) { return weight <= smallest_weight(n) * total; };
  weights.erase(std::remove_if(weights.begin() + t, weights.end(), is_small), weights.end());
  for (double& weight : weights) weight /= total;
}

// An unordered set of s weights has density q(s) s! Γ(sγ) / Γ(γ)ˢ Π w^(γ - 1).
double PartitionPrior::log_cut_constant(double components) {
  const auto at = static_cast<Index>(components);
  if (std::ssize(cut_constants_) <= at) cut_constants_.resize(at + 1, kInfinity);
  if (cut_constants_[at] == kInfinity) {
    const auto log_constant = [&](double count) {
      const double gamma = gamma_at(law_.concentration(), count);
      return law_.count_prior()->log_pmf(count) + log_gamma(count * gamma) -
             count * log_gamma(gamma);
    };
    cut_constants_[at] =
        log_constant(components + 1) - log_constant(components) + std::log(components + 1);
  }
  return cut_constants_[at];
}

double PartitionPrior::log_cut_ratio(double extra, double first, double second,
                                     ConstValues weights) {
  const double cut = first * second / (first + second);
  if (!is_finite()) return std::log(law_.concentration() / cut);
  const double components = n_components_ + extra;
  const double gamma = gamma_at(law_.concentration(), components + 1);
  double ratio = log_cut_constant(components) + (gamma == 1 ? 0 : (gamma - 1) * std::log(cut));
  if (dynamic_) {
    LogProduct uncut;
    for (const double weight : weights) uncut.multiply(weight);
    if (extra < 0) uncut.multiply(1 / cut);
    ratio += (gamma - law_.concentration() / components) * (uncut.log() + log_small_weights_);
  }
  return ratio;
}

void PartitionPrior::add_traces(std::vector<Trace>& traces) const {
  if (is_finite()) traces.push_back({"n_components", true});
  if (hyperprior_) traces.push_back({is_finite() ? "gamma" : "alpha"});
}

Values PartitionPrior::observe(Values out) const {
  std::size_t written = 0;
  if (is_finite()) out[written++] = n_components_;
  if (hyperprior_) out[written++] = law_.concentration();
  return out.subspan(written);
}

void PartitionPrior::archive(Archive& archive, Index t) {
  double concentration = law_.concentration();
  archive.field("concentration", concentration);
  archive.field("n_components", n_components_);
  Archive::check(!is_finite() || (n_components_ >= static_cast<double>(t) &&
                                  law_.count_prior()->log_pmf(n_components_) > -kInfinity),
                 "n_components");
  law_.set_concentration(concentration);
  cut_constants_.clear();
}

}  // namespace dimmix
