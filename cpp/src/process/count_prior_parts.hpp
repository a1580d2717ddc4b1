#pragma once

#include <array>
#include <vector>

#include "dimmix/process/count_prior.hpp"

namespace dimmix {

/// A smooth, unimodal stretch of a pmf. By default it is empty.
struct CountPrior::Curve {
  double first = kInfinity;
  double last = kInfinity;
  double mode = kInfinity;
  double log_peak = 0;
  double tail_index = kInfinity;
  /// log(q(first + k + step) / q(first + k)), from k and step.
  std::function<double(double, double)> log_ratio = nullptr;

  [[nodiscard]] double log_pmf(double count) const {
    return count < mode ? log_peak - log_ratio(count - first, mode - count)
                        : log_peak + log_ratio(mode - first, count - mode);
  }
};

/// Every prior is a table of any shape, followed by a curve. Either may be empty.
struct CountPrior::Parts {
  std::vector<double> counts{};
  std::vector<double> log_masses{};
  Curve curve{};

  // Worked out from the above.
  double lowest = 0;
  double highest = 0;
  std::vector<double> most_up_to{};  // running maxima of log_masses, from either end
  std::vector<double> most_from{};
  std::array<double, 256> first_log_masses{};

  [[nodiscard]] Index rows_below(double count) const;
  [[nodiscard]] double log_pmf(double count) const;
};

}  // namespace dimmix
