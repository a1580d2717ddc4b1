#include "dimmix/process/pmf.hpp"

#include <algorithm>
#include <cmath>

#include "dimmix/core/error.hpp"

namespace dimmix {

std::vector<double> zeros_up_to(double last, double limit) {
  require(last >= 0, "the last count cannot be negative; got ", last);
  require(last <= limit, "the pmf would run to ", last, ", past the limit of ",
          static_cast<Index>(limit), "; ask for fewer counts");
  return std::vector<double>(static_cast<std::size_t>(last) + 1);
}

std::vector<double> terms_pmf(const CountSeries& series, const CountPrior& prior,
                              const CountKernel& kernel, std::optional<Index> last) {
  constexpr double kLongestHeavyTail = 1e6;
  const double cut =
      prior.tail_index() < kInfinity ? kernel.first() + kLongestHeavyTail : kInfinity;
  std::vector<double> pmf =
      zeros_up_to(last ? *last : std::min(series.upper_count(kDroppedMass), cut));
  for (auto count = static_cast<Index>(kernel.first()); count < std::ssize(pmf); ++count) {
    pmf[count] = std::exp(series.log_probability(prior, kernel, count));
  }
  return pmf;
}

}  // namespace dimmix
