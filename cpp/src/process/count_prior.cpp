#include "dimmix/process/count_prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "process/count_prior_parts.hpp"

namespace dimmix {

Index CountPrior::Parts::rows_below(double count) const {
  return std::ranges::lower_bound(counts, count) - counts.begin();
}

double CountPrior::Parts::log_pmf(double count) const {
  if (!(count >= lowest && count <= highest) || count == kInfinity) return -kInfinity;
  if (count >= curve.first) return count == std::floor(count) ? curve.log_pmf(count) : -kInfinity;
  const Index row = rows_below(count);
  return row < std::ssize(counts) && counts[row] == count ? log_masses[row] : -kInfinity;
}

CountPrior::CountPrior(Parts parts) {
  parts.lowest = parts.counts.empty() ? parts.curve.first : parts.counts.front();
  parts.highest = parts.curve.log_ratio ? parts.curve.last : parts.counts.back();
  const auto larger = [](double a, double b) { return std::max(a, b); };
  const auto& logs = parts.log_masses;
  parts.most_up_to.resize(logs.size());
  parts.most_from.resize(logs.size());
  std::partial_sum(logs.begin(), logs.end(), parts.most_up_to.begin(), larger);
  std::partial_sum(logs.rbegin(), logs.rend(), parts.most_from.rbegin(), larger);
  for (Index at = 0; at < std::ssize(parts.first_log_masses); ++at) {
    parts.first_log_masses[at] = parts.log_pmf(parts.lowest + at);
  }
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

double CountPrior::log_pmf(double count) const {
  const double offset = count - parts_->lowest;
  if (offset >= 0 && offset < std::ssize(parts_->first_log_masses)) {
    const auto at = static_cast<Index>(offset);
    return at == offset ? parts_->first_log_masses[at] : -kInfinity;
  }
  return parts_->log_pmf(count);
}

double CountPrior::lowest() const { return parts_->lowest; }
double CountPrior::highest() const { return parts_->highest; }
double CountPrior::smooth_from() const { return parts_->curve.first; }
double CountPrior::tail_index() const { return parts_->curve.tail_index; }

double CountPrior::log_ratio(double count, double step) const {
  const Curve& curve = parts_->curve;
  if (count >= curve.first) return curve.log_ratio(count - curve.first, step);
  return log_pmf(count + step) - log_pmf(count);
}

double CountPrior::log_ceiling(double first, double last) const {
  const Curve& curve = parts_->curve;
  double ceiling = -kInfinity;
  if (last >= curve.first) ceiling = log_pmf(std::clamp(curve.mode, first, last));
  if (first >= curve.first) return ceiling;
  const Index begin = parts_->rows_below(first);
  const Index end = parts_->rows_below(last + 1);
  if (begin == end) return ceiling;
  return std::max(ceiling, std::min(parts_->most_from[begin], parts_->most_up_to[end - 1]));
}

double CountPrior::next_count(double count) const {
  if (count > parts_->highest) return kInfinity;
  if (count >= parts_->curve.first) return count;
  const Index row = parts_->rows_below(count);
  return row < std::ssize(parts_->counts) ? parts_->counts[row] : parts_->curve.first;
}

}  // namespace dimmix
