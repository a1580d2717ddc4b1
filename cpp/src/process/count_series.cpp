#include "dimmix/process/count_series.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "dimmix/core/error.hpp"
#include "dimmix/random/variates.hpp"
#include "process/gram_rule.hpp"

namespace dimmix {
namespace {

using Piece = CountSeries::Piece;

// The terms f(s) = q(s) g(s).
struct Terms {
  const CountPrior& prior;
  const CountKernel& kernel;

  [[nodiscard]] double log_at(double count) const {
    return prior.log_pmf(count) + kernel.log_at(count);
  }
  [[nodiscard]] double log_ratio(double count, double step) const {
    return step == 0 ? 0 : prior.log_ratio(count, step) + kernel.log_ratio(count, step);
  }
  // log(f(count) / f(anchor)), whichever is the larger.
  [[nodiscard]] double log_relative(double count, double anchor) const {
    return count < anchor ? -log_ratio(count, anchor - count) : log_ratio(anchor, count - anchor);
  }
  [[nodiscard]] double tail_index() const { return prior.tail_index() + kernel.power(); }
};

double power_of_two_up_to(double value) { return std::ldexp(1.0, std::ilogb(value)); }

// Where the kernel is highest between the two counts.
double find_mode(const CountKernel& kernel, double first, double last) {
  if (kernel.power() == 0) return last;
  const auto stride = [](double count) { return std::ceil(count * 1e-8 + 0.5); };
  const auto rises = [&](double count) { return kernel.log_ratio(count, stride(count)) > 0; };
  if (!rises(first)) return first;
  double low = first;
  double high = first + 1;
  while (high < last && rises(high)) {
    low = high;
    high += high - first;
  }
  while (high - low > stride(low)) {
    const double middle = std::floor(0.5 * (low + high));
    (rises(middle) ? low : high) = middle;
  }
  return high;
}

// Finds the pieces that matter. Absolute logs steer it, though at large n they have few decimals.
class Search {
 public:
  // Pieces whose log_share is still relative to the term at `base`.
  struct Batch {
    double base;
    std::size_t end;
  };

  std::vector<Piece> pieces;
  std::vector<Batch> batches;
  double anchor = 0;

  Search(const Terms& terms, double depth)
      : terms_(terms),
        origin_(terms.kernel.first()),
        first_(terms.prior.next_count(origin_)),
        smooth_from_(std::max(origin_, terms.prior.smooth_from())) {
    if (first_ == kInfinity) return;
    const double horizon = std::max(CountPrior::kPowerLawFrom, terms.kernel.power_law_from());
    const double end = std::min(terms.prior.highest() + 1, horizon);
    mode_ = find_mode(terms.kernel, first_, end);
    pieces.reserve(32);
    offer(first_, end - first_);
    for (Index visits = 0; !open_.empty(); ++visits) {
      require(visits < kMostVisits, "the prior is too irregular to sum over");
      const Stretch stretch = open_.top();
      open_.pop();
      if (stretch.log_bound > log_sum_ - depth ||
          stretch.log_bound + std::log(stretch.first - origin_ + stretch.length) >
              log_moment_ - depth) {
        visit(stretch.first, stretch.length);
      }
    }
    if (end == horizon && terms.tail_index() < kInfinity) add_tail(horizon);
  }

 private:
  static constexpr Index kMostVisits = 20'000'000;
  static constexpr int kFirstLength = 8;
  static constexpr int kShort = GramRule::kShortest / 2;

  struct Stretch {
    double first;
    double length;
    double log_bound;
    bool operator<(const Stretch& other) const {
      return log_bound != other.log_bound ? log_bound < other.log_bound : first > other.first;
    }
  };

  void offer(double from, double length) {
    const double first = terms_.prior.next_count(from);
    length -= first - from;
    if (length < 1) return;
    const double last = first + (length - 1);
    const double log_bound = std::log(length) + terms_.prior.log_ceiling(first, last) +
                             terms_.kernel.log_at(std::clamp(mode_, first, last));
    if (log_bound > -kInfinity) open_.push({first, length, log_bound});
  }

  void visit(double first, double length) {
    if (length <= kShort) return add_terms(first, length);
    if (is_smooth(first, length)) return add_quadrature(first, length);
    // Lengths double away from the start, and halve from there on.
    const double reach = power_of_two_up_to(first - first_ + kFirstLength);
    const double part = std::min(reach, power_of_two_up_to(0.75 * length));
    offer(first, part);
    offer(first + part, length - part);
  }

  // Whether quadrature is good to double precision: the log terms are close to a gentle parabola,
  // and the poles of the log gammas are far enough.
  [[nodiscard]] bool is_smooth(double first, double length) const {
    if (length != power_of_two_up_to(length) || first - smooth_from_ < 0.7 * length) return false;
    const double rise = terms_.log_ratio(first, length - 1);
    if (!(std::abs(rise) < 12)) return false;
    const auto bulge = [&](double part) {
      return terms_.log_ratio(first, part * (length - 1)) - part * rise;
    };
    return std::abs(bulge(0.5)) < 1 && std::abs(bulge(0.25) - bulge(0.75)) < 0.15;
  }

  void add_terms(double first, double length) {
    for (int step = 0; step < length; ++step) {
      const double log_term = terms_.log_ratio(first, step);
      if (log_term > -kInfinity) pieces.push_back({first + step, 1, log_term, 0, 0});
    }
    close_batch(first);
  }

  void add_quadrature(double first, double length) {
    constexpr double kBetweenNodes = 0.25;  // more than a smooth log term rises above the nodes
    const GramRule& rule = gram_rule(length);
    double sum = 0;
    double moment = 0;
    double top = 0;
    for (int at = 0; at < GramRule::kNodes; ++at) {
      const double step = 0.5 * (length - 1 + rule.node[at] * length);
      const double log_term = terms_.log_ratio(first, step);
      const double part = rule.weight[at] * std::exp(log_term);
      sum += part;
      moment += part * step;
      top = std::max(top, log_term);
    }
    pieces.push_back({first, length, std::log(sum * length), moment / sum, top + kBetweenNodes});
    close_batch(first);
  }

  void add_tail(double first) {
    if (!(terms_.log_at(first) > -kInfinity)) return;
    const double index = terms_.tail_index();
    const double moment_index = terms_.prior.tail_index() + (terms_.kernel.power() - 1);
    const double mean_step = moment_index > 0 ? first / moment_index : kInfinity;
    pieces.push_back({first, kInfinity, std::log(first / index), mean_step, 0});
    close_batch(first);
  }

  // Notes lower bounds on the sum and on the mean's numerator, from the newest pieces.
  void close_batch(double base) {
    const double log_base = terms_.log_at(base);
    double top = -kInfinity;
    double top_past_origin = -kInfinity;
    for (auto at = batches.empty() ? 0 : batches.back().end; at < pieces.size(); ++at) {
      top = std::max(top, pieces[at].log_share);
      if (pieces[at].first > origin_) {
        top_past_origin = std::max(top_past_origin, pieces[at].log_share);
      }
    }
    if (log_base + top > log_sum_) {
      log_sum_ = log_base + top;
      anchor = base;
    }
    const double least_excess = std::max(base - origin_, 1.0);
    log_moment_ = std::max(log_moment_, log_base + top_past_origin + std::log(least_excess));
    batches.push_back({base, pieces.size()});
  }

  const Terms& terms_;
  double origin_;
  double first_;
  double smooth_from_;
  double mode_ = 0;
  double log_sum_ = -kInfinity;
  double log_moment_ = -kInfinity;
  std::priority_queue<Stretch> open_;
};

// The log of the mean of s - origin, which may be far too small for a double.
double log_mean_excess_of(const std::vector<Piece>& pieces, double origin) {
  if (pieces.back().mean_step == kInfinity) return kInfinity;
  const auto past_origin = std::span(pieces).subspan(pieces.front().first == origin ? 1 : 0);
  if (past_origin.empty()) return -kInfinity;
  const double top = std::ranges::max(past_origin, {}, &Piece::log_share).log_share;
  double sum = 0;
  for (const Piece& piece : past_origin) {
    sum += std::exp(piece.log_share - top) * (piece.first - origin + piece.mean_step);
  }
  return top + std::log(sum);
}

}  // namespace

CountSeries::CountSeries(const CountPrior& prior, const CountKernel& kernel, double depth) {
  const Terms terms{prior, kernel};
  Search search(terms, depth);
  if (search.pieces.empty()) return;
  pieces_ = std::move(search.pieces);
  anchor_ = search.anchor;

  std::size_t at = 0;
  for (const auto& [base, end] : search.batches) {
    const double shift = terms.log_relative(base, anchor_);
    for (; at < end; ++at) pieces_[at].log_share += shift;
  }
  std::ranges::sort(pieces_, {}, &Piece::first);

  const double top = std::ranges::max(pieces_, {}, &Piece::log_share).log_share;
  shares_up_to_.reserve(pieces_.size());
  double sum = 0;
  for (const Piece& piece : pieces_)
    shares_up_to_.push_back(sum += std::exp(piece.log_share - top));
  log_anchor_share_ = -top - std::log(sum);
  for (Piece& piece : pieces_) piece.log_share += log_anchor_share_;
  log_sum_ = terms.log_at(anchor_) - log_anchor_share_;
  log_mean_excess_ = log_mean_excess_of(pieces_, kernel.first());
}

double CountSeries::upper_count(double share) const {
  auto piece = pieces_.rbegin();
  while (piece + 1 != pieces_.rend() && (share -= std::exp(piece->log_share)) > 0) ++piece;
  return piece->first + (piece->length - 1);
}

double CountSeries::log_probability(const CountPrior& prior, const CountKernel& kernel,
                                    double count) const {
  if (count < kernel.first() || prior.log_pmf(count) == -kInfinity) return -kInfinity;
  return Terms{prior, kernel}.log_relative(count, anchor_) + log_anchor_share_;
}

double CountSeries::draw(const CountPrior& prior, const CountKernel& kernel, Generator& rng) const {
  const double level = uniform(rng) * shares_up_to_.back();
  const Piece& piece =
      pieces_[std::ranges::lower_bound(shares_up_to_, level) - shares_up_to_.begin()];
  if (piece.length == 1) return piece.first;
  const Terms terms{prior, kernel};
  if (piece.length == kInfinity) {
    return std::min(piece.first * std::exp(exponential(rng) / terms.tail_index()), kLargestDraw);
  }
  while (true) {
    const double step = std::floor(uniform(rng) * piece.length);
    if (accept(rng, terms.log_ratio(piece.first, step) - piece.log_ceiling)) {
      return piece.first + step;
    }
  }
}

}  // namespace dimmix
