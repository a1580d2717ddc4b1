#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "dimmix/process/count_series.hpp"
#include "dimmix/process/pair_cache.hpp"

namespace dimmix {

/// The prior on binary matrices of n rows and t ordered, non-zero columns, under a mixture of
/// finite feature models (MFFM) or the Indian buffet process (IBP). A matrix has probability
/// v'_n(t) times a factor for each column. With c_n = b^(n) / (a+b)^(n):
///
///            v'_n(t)                       a column of m ones
///   MFFM     Σ q(s) C(s, t) c_n^(s-t)      a^(m) b^(n-m) / (a+b)^(n)
///   IBP      αᵗ exp(-α H_n) / t!           (m-1)! (n-m)! / n!
///
/// A copyable value that owns its cache, so give each thread its own. A result never depends on
/// what was asked before.
class FeatureLaw {
 public:
  static constexpr Index kMostCount = 1'000'000'000'000;
  /// The limit on a, b and α, and on their reciprocals.
  static constexpr double kLargest = 1e9;

  static FeatureLaw finite(CountPrior prior, double a, double b);
  /// The same for a Poisson prior, whose v'_n(t) has a closed form.
  static FeatureLaw poisson(double mean, double a, double b);
  static FeatureLaw buffet(double alpha);

  /// Null for the IBP.
  [[nodiscard]] const CountPrior* count_prior() const { return prior_ ? &*prior_ : nullptr; }
  /// A feature that m of n rows use has a probability ~ Beta(a + m, b + n - m). The IBP has a = 0
  /// and b = 1.
  [[nodiscard]] double a() const { return a_; }
  [[nodiscard]] double b() const { return b_; }
  /// IBP only.
  [[nodiscard]] double alpha() const { return rate_; }
  void set_alpha(double alpha) { rate_ = alpha; }

  double log_v(Index n, Index t);
  [[nodiscard]] double log_column(Index n, Index m) const;
  /// The log probability of one matrix whose columns have these sums.
  double log_prob(Index n, std::span<const Index> sizes);

  /// The features that n rows are expected to use, for each unit of S or α: 1 - c_n, or H_n.
  [[nodiscard]] double reach(Index n) const;

  /// An exact draw of S, given that n ≥ 1 rows use t features. It is kInfinity for the IBP.
  double draw_n_components(Index n, Index t, Generator& rng);
  /// MFFM only: the series v'_n(t), whose terms are in proportion to p(S = s | t).
  [[nodiscard]] CountSeries components_series(Index n, Index t,
                                              double depth = CountSeries::kDoubleDepth) const;

  /// The prior on the number of features among n rows, up to `last`. By default it ends where under
  /// 1e-12 lies beyond, but under a power-law prior at 10,000 at the latest.
  [[nodiscard]] std::vector<double> n_features_pmf(Index n, std::optional<Index> last = {}) const;
  /// MFFM only: p(S = s | t features among n rows), up to `last` or where under 1e-12 lies beyond.
  [[nodiscard]] std::vector<double> n_components_pmf(Index n, Index t,
                                                     std::optional<Index> last = {}) const;

  /// Columns of n entries each, from the buffet process, in random order.
  [[nodiscard]] std::vector<std::vector<std::uint8_t>> draw_columns(Index n, Generator& rng) const;

 private:
  FeatureLaw(std::optional<CountPrior> prior, double rate, double a, double b);

  [[nodiscard]] double log_unused(Index n) const;
  [[nodiscard]] double most_components() const;
  const CountSeries& cached_series(Index n, Index t);

  std::optional<CountPrior> prior_;
  /// α, or the mean of a Poisson prior. It is 0 where v'_n(t) has no closed form.
  double rate_;
  double a_;
  double b_;
  PairCache<CountSeries> series_{256};
};

}  // namespace dimmix
