#pragma once

#include <array>
#include <vector>

#include "dimmix/core/special.hpp"

namespace dimmix {

/// Many pairs (share, count), mostly small whole numbers that repeat. Only a share below 1 may be
/// a fraction.
class PairTally {
 public:
  void add(double share, Index count) {
    if (share < 1 || share >= kShares || count >= kCounts)
      return pairs_.push_back({share, count, 1});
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
