#include "process/stirling_ratios.hpp"

#include <algorithm>
#include <cmath>

namespace dimmix {
namespace {

// One row of the triangle, as the ratios B(n, t - 1) / B(n, t). They only fall as n grows.
class StirlingRow {
 public:
  StirlingRow(Index last, double offset)
      : last_(last), offset_(offset), ratios_(last + 1), slopes_(last + 1), lifts_(last + 1) {
    for (Index t = 0; t <= last; ++t) slopes_[t] = offset * t;
    // Until the row reaches `last`, it gains an entry with each point.
    std::vector<double> growth(last + 1);
    for (; n_ < last; ++n_) {
      const double n = n_;
      for (Index t = 1; t <= n_; ++t) growth[t] = n + slopes_[t] + ratios_[t];
      for (Index t = 2; t <= n_; ++t) ratios_[t] *= growth[t - 1] / growth[t];
      ratios_[n_ + 1] = growth[n_];
      if (n_ % 64 == 0) lift();
    }
    lift();
  }

  // As a vector, the row is multiplied by n + A for each point, with A bidiagonal. Vandermonde's
  // identity (n + A)^(m) = Σ C(m, k) n^(m-k) A^(k) takes m points at once, in positive terms of
  // which few matter. So the work grows as log n.
  void advance_to(Index target) {
    // A negative offset is moved into n, to keep A positive.
    const double shift = std::min(offset_ * last_, 0.0);
    for (Index t = 0; t <= last_; ++t) slopes_[t] = offset_ * t - shift;
    while (n_ < target) {
      const double n = n_ + shift;
      double norm = 1;
      for (Index t = 1; t <= last_; ++t) norm = std::max(norm, slopes_[t] + ratios_[t]);
      const double stride = std::max(std::min(n, kMostLogGrowth / std::log1p(norm / n)), 1.0);
      const Index points = std::min(static_cast<Index>(stride), target - n_);
      leap(n, points);
      n_ += points;
    }
  }

  std::vector<double> logs() && {
    for (Index t = 2; t <= last_; ++t) {
      ratios_[t] = std::log(ratios_[t]) - lifts_[t] * std::log(kLift);
    }
    return std::move(ratios_);
  }

 private:
  static constexpr double kMostLogGrowth = 400;
  static constexpr double kLift = 1e60;

  void leap(double n, Index points) {
    // Each entry is relative to its value before the leap.
    std::vector<double> term(last_ + 1, 1.0);
    std::vector<double> next(last_ + 1);
    std::vector<double> sum = term;
    const auto settled = [&] {
      return std::ranges::equal(term, sum,
                                [](double part, double all) { return part < 1e-19 * all; });
    };
    term[0] = 0;
    for (Index k = 0; k < points && !settled(); ++k) {
      const double factor = (points - k) / ((k + 1) * (n + (points - k - 1)));
      const double rise = k;
      for (Index t = 1; t <= last_; ++t) {
        const double value =
            factor * (slopes_[t] + rise) * term[t] + factor * ratios_[t] * term[t - 1];
        next[t] = value + 1e-200;  // arithmetic on subnormal numbers is slow
        sum[t] += value;
      }
      term.swap(next);
    }
    for (Index t = 2; t <= last_; ++t) ratios_[t] *= sum[t - 1] / sum[t];
    lift();
  }

  // Scales up the ratios that might underflow. They stay too small to change any sum.
  void lift() {
    for (Index t = 2; t <= std::min(n_, last_); ++t) {
      for (; ratios_[t] < 1e-100; ++lifts_[t]) ratios_[t] *= kLift;
    }
  }

  Index n_ = 1;
  Index last_;
  double offset_;
  std::vector<double> ratios_;
  std::vector<double> slopes_;
  std::vector<Index> lifts_;
};

}  // namespace

std::vector<double> log_stirling_ratios(Index n, Index last, double offset) {
  if (last < 2) return std::vector<double>(last + 1);
  StirlingRow row(last, offset);
  row.advance_to(n);
  return std::move(row).logs();
}

double stirling_ratios_work(Index n, Index last, double offset) {
  const double norm = 1 + last * (std::abs(offset) + 0.5);
  return last * (0.5 * last + norm * std::log1p((n - last) / (last + norm)));
}

}  // namespace dimmix
