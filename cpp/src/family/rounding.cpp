#include "dimmix/family/rounding.hpp"

#include <algorithm>
#include <cmath>

namespace dimmix {
namespace {

// How far from a grid point, in steps, a value may lie: enough for single precision, and for
// data that were rescaled and then written to a few decimals.
constexpr double kGridTolerance = 0.02;
// A finer step than this, in spreads, is no different from none.
constexpr double kFinestStep = 1e-4;

struct Tally {
  double value;
  double count;
};
using Tallies = std::vector<Tally>;

Tallies tally(const std::vector<double>& sorted, double negligible) {
  Tallies tallies;
  for (const double value : sorted) {
    if (tallies.empty() || value - tallies.back().value > negligible) tallies.push_back({value, 0});
    ++tallies.back().count;
  }
  return tallies;
}

// The largest step that divides every gap, or 0.
double common_step(const Tallies& tallies, double finest) {
  constexpr int kMostStepsInSmallestGap = 10;
  std::vector<double> gaps;
  for (std::size_t at = 1; at < tallies.size(); ++at) {
    gaps.push_back(tallies[at].value - tallies[at - 1].value);
  }
  if (gaps.empty()) return 0;
  std::ranges::sort(gaps);
  for (int parts = 1; parts <= kMostStepsInSmallestGap && gaps[0] >= parts * finest; ++parts) {
    // Short gaps refine the step before long ones test it. Very long ones can test nothing.
    double length = gaps[0];
    double steps = parts;
    const bool divides = std::ranges::all_of(gaps, [&](double gap) {
      const double multiple = gap * steps / length;
      if (multiple > 30 * steps) return true;
      length += gap;
      steps += std::round(multiple);
      return std::abs(multiple - std::round(multiple)) <= kGridTolerance;
    });
    if (divides) return length / steps;
  }
  return 0;
}

// Whether a value is written more often than a smooth density through its neighbours explains.
bool is_pile(const Tallies& tallies, Index at) {
  double neighbours = 0;
  for (const Index other : {at - 2, at - 1, at + 1, at + 2}) {
    if (other >= 0 && other < std::ssize(tallies)) {
      neighbours = std::max(neighbours, tallies[other].count);
    }
  }
  return tallies[at].count >= 1.5 * neighbours + 3.5 * std::sqrt(neighbours);
}

Tallies piles_of(const Tallies& tallies) {
  Tallies piles;
  for (Index at = 0; at < std::ssize(tallies); ++at) {
    if (is_pile(tallies, at)) piles.push_back(tallies[at]);
  }
  return piles;
}

double nearest_gap(const Tallies& tallies, Index at) {
  double gap = kInfinity;
  if (at > 0) gap = tallies[at].value - tallies[at - 1].value;
  if (at + 1 < std::ssize(tallies)) gap = std::min(gap, tallies[at + 1].value - tallies[at].value);
  return gap;
}

bool lies_on(const Rounding::Grid& grid, double value, double finer_step) {
  const double steps = (value - grid.origin) / grid.step;
  const double slack = finer_step > 0 ? 0.4 * finer_step / grid.step : 1e-3;
  return std::abs(steps - std::round(steps)) <= slack;
}

// Where a column mixes precisions, the coarse values stand out as evenly spaced piles.
void find_coarser_grids(Tallies tallies, double finest, Rounding& rounding) {
  double finer = rounding.step;
  while (true) {
    Tallies piles = piles_of(tallies);
    // A pile at either end may be a detection limit, which lies on no grid.
    std::erase_if(piles, [&](const Tally& pile) {
      return pile.value == tallies.front().value || pile.value == tallies.back().value;
    });
    // Chance makes a small pile here and there, which would spoil the grid: drop the smallest.
    Rounding::Grid grid{0, 0};
    for (double least = 8; grid.step == 0; least *= 2) {
      if (piles.size() < 3) return;
      grid = {piles[0].value, common_step(piles, std::max(finest, 1.9 * finer))};
      std::erase_if(piles, [&](const Tally& pile) { return pile.count < least; });
    }
    rounding.coarser.push_back(grid);
    std::erase_if(tallies, [&](const Tally& one) { return !lies_on(grid, one.value, finer); });
    finer = grid.step;
  }
}

// Piles that no grid explains: detection limits, sentinels, and values on an uneven scale.
void explain_ties(const Tallies& tallies, double spread, Rounding& rounding) {
  constexpr std::size_t kFewestValuesOfAContinuum = 5;
  const auto last = std::ssize(tallies) - 1;
  const auto n_tied = std::ranges::count_if(tallies, [](auto& one) { return one.count > 1; });
  const bool uneven_scale = rounding.step == 0 && rounding.coarser.empty() && 10 * n_tied > last;
  for (Index at = 0; at <= last; ++at) {
    const auto [value, count] = tallies[at];
    const double gap = nearest_gap(tallies, at);
    const auto [lower, upper] = rounding.interval(value);
    const bool on_coarse_grid = upper - lower > 1.5 * rounding.step;
    const bool isolated = count > 1 && gap > std::max(spread, 1.5 * rounding.step);
    const bool pile = is_pile(tallies, at) && !on_coarse_grid;
    if (isolated && (pile || rounding.step == 0)) {
      rounding.ties.push_back({value, std::max(0.5 * spread, upper - lower)});
    } else if (pile && (at == 0 || at == last) && tallies.size() >= kFewestValuesOfAContinuum) {
      (at == 0 ? rounding.censored_below : rounding.censored_above) = value;
    } else if (rounding.step == 0 && (pile || (uneven_scale && count > 1))) {
      rounding.ties.push_back({value, gap});
    }
  }
}

}  // namespace

Interval Rounding::interval(double value) const {
  if (std::isnan(value)) return {-kInfinity, kInfinity};
  double width = step;
  for (const Grid& grid : coarser) {
    if (!lies_on(grid, value, width)) break;
    width = grid.step;
  }
  const auto tie = std::ranges::lower_bound(ties, value, {}, &Tie::value);
  if (tie != ties.end() && tie->value == value) width = tie->width;
  return {censored_below && value <= *censored_below ? -kInfinity : value - 0.5 * width,
          censored_above && value >= *censored_above ? kInfinity : value + 0.5 * width};
}

Rounding detect_rounding(DataView data, Index column, const ColumnScale& scale) {
  const std::vector<double> sample = sorted_sample(data, column);
  const Tallies tallies = tally(sample, 1e-12 * scale.spread);
  if (tallies.size() == sample.size() || tallies.size() == 1) return {};
  Rounding rounding;
  const double finest = kFinestStep * scale.spread;
  rounding.step = common_step(tallies, finest);
  find_coarser_grids(tallies, finest, rounding);
  explain_ties(tallies, scale.spread, rounding);
  return rounding;
}

}  // namespace dimmix
