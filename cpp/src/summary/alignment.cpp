#include <numeric>
#include <utility>

#include "dimmix/summary/point_estimate.hpp"
#include "summary/count_clusters.hpp"

namespace dimmix {
namespace {

struct Overlap {
  Label drawn;
  Label estimated;
  Index count;
};

template <class Item>
std::vector<Overlap> overlaps_of(std::span<const Item> draw, std::span<const Label> estimate,
                                 Index height, Index width) {
  std::vector<Overlap> overlaps;
  const auto note = [&](Index cell, Index count) {
    overlaps.push_back({static_cast<Label>(cell / width), static_cast<Label>(cell % width), count});
  };
  const auto cell_of = [&](std::size_t row) { return draw[row] * width + estimate[row]; };
  if (height * width <= 4 * std::ssize(draw)) {
    std::vector<Row> counts(height * width);
    for (std::size_t row = 0; row < draw.size(); ++row) ++counts[cell_of(row)];
    for (Index cell = 0; cell < height * width; ++cell) note(cell, counts[cell]);
    return overlaps;
  }
  std::vector<Index> cells(draw.size());
  for (std::size_t row = 0; row < draw.size(); ++row) cells[row] = cell_of(row);
  std::ranges::sort(cells);
  for (auto first = cells.begin(); first != cells.end();) {
    const auto last = std::upper_bound(first, cells.end(), *first);
    note(*first, last - first);
    first = last;
  }
  return overlaps;
}

}  // namespace

template <class Item>
Alignment align(std::span<const Item> draw, std::span<const Label> estimate) {
  require(draw.size() == estimate.size(), "a draw and the estimate label different rows");
  const Index height = count_clusters(draw);
  const Index width = count_clusters(estimate);
  Alignment alignment{std::vector<Index>(height), std::vector<Label>(height),
                      std::vector<Label>(width), std::vector<double>(width)};
  std::vector<Index> at_home(height);
  std::vector<Index> at_host(width);
  std::vector<double> unions(width);
  for (const auto& [drawn, estimated, count] : overlaps_of(draw, estimate, height, width)) {
    alignment.sizes[drawn] += count;
    unions[estimated] += static_cast<double>(count);
    if (count > at_home[drawn]) {
      at_home[drawn] = count;
      alignment.homes[drawn] = estimated;
    }
    if (count > at_host[estimated]) {
      at_host[estimated] = count;
      alignment.hosts[estimated] = drawn;
    }
  }
  for (Index drawn = 0; drawn < height; ++drawn) {
    alignment.agreement[alignment.homes[drawn]] += static_cast<double>(at_home[drawn]);
    unions[alignment.homes[drawn]] += static_cast<double>(alignment.sizes[drawn] - at_home[drawn]);
  }
  for (Index estimated = 0; estimated < width; ++estimated) {
    alignment.agreement[estimated] /= unions[estimated];
  }
  return alignment;
}

template Alignment align(std::span<const std::uint8_t>, std::span<const Label>);
template Alignment align(std::span<const std::uint16_t>, std::span<const Label>);
template Alignment align(std::span<const Label>, std::span<const Label>);

}  // namespace dimmix
