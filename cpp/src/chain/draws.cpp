#include "dimmix/chain/draws.hpp"

#include <algorithm>

#include "dimmix/core/buffer.hpp"
#include "dimmix/core/error.hpp"

namespace dimmix {

const std::vector<double>& Draws::trace(std::string_view name) const {
  const auto found = std::ranges::find(traces, name, &Trace::name);
  require(found != traces.end(), "there is no trace named '", name, "'");
  return found->values;
}

std::vector<double> Draws::pmf(std::string_view name) const {
  constexpr double kLargestCount = 1e8;
  const std::vector<double>& counts = trace(name);
  std::vector<double> shares;
  for (const double count : counts) {
    require(count >= 0 && count <= kLargestCount && count == std::floor(count), "'", name,
            "' takes the value ", count, ", which is not a count that can be tabulated");
    const auto at = static_cast<Index>(count);
    room(shares, at + 1)[at] += 1 / static_cast<double>(counts.size());
  }
  return shares;
}

void Draws::prune() {
  std::erase_if(snapshots, [&](const Snapshot& one) { return one.draw % snapshot_stride != 0; });
  std::size_t kept = 0;
  for (std::size_t at = 0; at < sizes.size(); ++at) {
    if (size_draws[at] % size_stride != 0) continue;
    size_draws[kept] = size_draws[at];
    sizes[kept++] = sizes[at];
  }
  size_draws.resize(kept);
  sizes.resize(kept);
}

}  // namespace dimmix
