#include "process/partition_kernel.hpp"

#include <cmath>

#include "dimmix/core/special.hpp"

namespace dimmix {

// Far out, the two factorials are nearly s^t and (γs)^n, so those powers are cancelled by hand.

double PartitionKernel::log_at(double count) const {
  const double least_factor = count - (t_ - 1);
  const double falling_excess =
      log_rising_excess(least_factor, t_) - t_ * std::log1p((t_ - 1) / least_factor);
  return falling_excess - log_rising_excess(gamma_ * count, n_) - power() * std::log(count) -
         n_ * std::log(gamma_);
}

double PartitionKernel::log_ratio(double count, double step) const {
  const double least_factor = count - (t_ - 1);
  if (step <= t_ || gamma_ * step <= n_) {
    return log_rising_ratio(least_factor, step, t_) -
           log_rising_ratio(gamma_ * count, gamma_ * step, n_);
  }
  const double to = count + step;
  return t_ * std::log1p((t_ - 1) / least_factor * (step / to)) -
         power() * std::log1p(step / count) +
         (log_rising_excess(least_factor + step, t_) - log_rising_excess(least_factor, t_)) -
         (log_rising_excess(gamma_ * to, n_) - log_rising_excess(gamma_ * count, n_));
}

}  // namespace dimmix
