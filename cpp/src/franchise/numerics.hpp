// Small numerical tools that the franchise's parts share.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "dimmix/mixture/partition_prior.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {

/// Concentrations that meet single precision stay in this range, and their priors are cut to it.
inline bool is_moderate(double value) { return value >= 1e-10 && value <= 1e10; }
void require_moderate(double value, std::optional<GammaPrior> prior, std::string_view name);

/// Up to a constant.
inline double log_gamma_prior(GammaPrior prior, double value) {
  return (prior.shape - 1) * std::log(value) - prior.rate * value;
}

/// A step that keeps the posterior of a moderate concentration.
double draw_positive(double value, GammaPrior prior,
                     const std::function<double(double)>& log_likelihood, Generator& rng);

/// log x^(count), to an absolute error near 1e-10 where log_rising keeps a relative one.
double quick_log_rising(double x, Index count);

/// Many pairs (share, count), mostly small whole numbers that repeat.
class PairTally {
 public:
  void add(double share, Index count) {
    if (share >= kShares || count >= kCounts) return pairs_.push_back({share, count, 1});
    std::int32_t& place = places_[static_cast<Index>(share) * kCounts + count];
    if (place == 0) {
      pairs_.push_back({share, count, 0});
      place = static_cast<std::int32_t>(pairs_.size());
    }
    ++pairs_[place - 1].times;
  }

  template <class Term>
  [[nodiscard]] double sum(Term term) const {
    double total = 0;
    for (const auto& [share, count, times] : pairs_) total += times * term(share, count);
    return total;
  }

  /// The sum of log (scale × share)^(count).
  [[nodiscard]] double log_rising(double scale) const {
    return sum([&](double share, Index count) { return quick_log_rising(scale * share, count); });
  }

  [[nodiscard]] double size() const { return static_cast<double>(pairs_.size()); }

 private:
  static constexpr Index kShares = 16;
  static constexpr Index kCounts = 128;
  struct Pair {
    double share;
    Index count;
    double times;
  };

  std::array<std::int32_t, kShares * kCounts> places_{};
  std::vector<Pair> pairs_;
};

}  // namespace dimmix
