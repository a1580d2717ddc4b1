#include "dimmix/family/family.hpp"

#include <algorithm>
#include <functional>

namespace dimmix {

void Family::add(ConstValues part, Values whole) const {
  std::ranges::transform(whole, part, whole.begin(), std::plus{});
}

bool Family::subtract(ConstValues part, Values whole) const {
  std::ranges::transform(whole, part, whole.begin(), std::minus{});
  return true;
}

void Family::draw_for_new_cluster(Values parameters, Generator& rng) const {
  propose(std::vector<double>(statistics_size()), parameters, rng);
}

void Family::store(ConstValues parameters, Values stored) const {
  std::ranges::copy(parameters, stored.begin());
}

void Family::restore(ConstValues stored, Values parameters) const {
  std::ranges::copy(stored, parameters.begin());
}

Family::Costs Family::costs() const {
  const auto size = static_cast<double>(parameter_size());
  return {.density = 2 + size, .row = 2 + size, .cluster = 100 + 30 * size};
}

}  // namespace dimmix
