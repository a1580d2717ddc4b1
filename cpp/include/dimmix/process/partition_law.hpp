#pragma once

#include <optional>
#include <span>

#include "dimmix/process/count_prior.hpp"
#include "dimmix/process/count_series.hpp"
#include "dimmix/process/pair_cache.hpp"
#include "dimmix/random/generator.hpp"

namespace dimmix {

/// The prior on partitions under a mixture of finite mixtures (MF), a Dirichlet process (DP) or a
/// Pitman-Yor process. With x^(k) the rising factorial and x_(k) the falling one:
///
///                v_n(t)                                join a cluster of m   open a cluster
///   MF           Σ q(s) s_(t) / (γs)^(n)               m + γ                 γ v_n(t+1) / v_n(t)
///   DP           αᵗ / α^(n)                            m                     α
///   Pitman-Yor   Π_{0<i<t} (α + iσ) / (α+1)^(n-1)      m - σ                 α + tσ
///
/// A copyable value that owns its cache, so give each thread its own. A result depends on the
/// arguments and the concentration alone, to the last bit, and never on what was asked before.
/// Every method needs 0 ≤ t ≤ n ≤ kMostPoints.
class PartitionLaw {
 public:
  static constexpr Index kMostPoints = 1'000'000'000'000;
  static constexpr double kLeastGamma = 1e-100;
  static constexpr double kMostGamma = 1e100;

  static PartitionLaw finite_mixture(CountPrior prior, double gamma);
  /// Needs 0 ≤ discount < 1 and alpha > -discount.
  static PartitionLaw dirichlet(double alpha, double discount = 0);

  /// γ or α.
  [[nodiscard]] double concentration() const { return concentration_; }
  void set_concentration(double concentration);
  [[nodiscard]] double discount() const { return discount_; }
  /// Null for the DP and Pitman-Yor.
  [[nodiscard]] const CountPrior* count_prior() const { return prior_ ? &*prior_ : nullptr; }

  /// A cluster of size m has weight m + join_offset().
  [[nodiscard]] double join_offset() const { return prior_ ? concentration_ : -discount_; }

  /// The weight of a new cluster. n counts the point being seated, and t does not. It is 0 where
  /// the prior allows no more clusters. Under Pitman-Yor with α ≤ 0 it is 1 at t = 0.
  double open_weight(Index n, Index t) {
    if (prior_) return coefficients(n, t).open_weight;
    return t == 0 && concentration_ <= 0 ? 1 : concentration_ + t * discount_;
  }
  /// Stays finite where open_weight underflows.
  double log_open_weight(Index n, Index t);

  double log_v(Index n, Index t);

  /// The log probability of one partition whose clusters have these sizes.
  double log_prob(std::span<const Index> sizes);

  /// An exact draw of the number of components, given t clusters among n points; n = t = 0 draws
  /// from the prior. It is kInfinity for the DP and Pitman-Yor.
  double draw_n_components(Index n, Index t, Generator& rng);

  /// MF only: the series v_n(t), whose terms are in proportion to p(S = s | t).
  [[nodiscard]] CountSeries components_series(Index n, Index t,
                                              double depth = CountSeries::kDoubleDepth) const;

  /// The size of the caches, which is bounded.
  [[nodiscard]] Index cache_slots() const { return coefficients_.slots() + series_.slots(); }

 private:
  struct Coefficients {
    double log_v;
    double log_open_weight;
    double open_weight;
  };

  PartitionLaw(std::optional<CountPrior> prior, double concentration, double discount);

  const Coefficients& coefficients(Index n, Index t) {
    const Coefficients* cached = coefficients_.find(n, t);
    return cached ? *cached : compute_coefficients(n, t);
  }
  const Coefficients& compute_coefficients(Index n, Index t);

  std::optional<CountPrior> prior_;
  double concentration_ = 0;
  double discount_;
  PairCache<Coefficients> coefficients_{65'536};
  PairCache<CountSeries> series_{128};
};

/// Refuses all but 0 ≤ t ≤ n ≤ PartitionLaw::kMostPoints.
void require_partition_counts(Index n, Index t);

}  // namespace dimmix
