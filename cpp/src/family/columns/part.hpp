#pragma once

#include <algorithm>

#include "dimmix/core/error.hpp"
#include "dimmix/family/family.hpp"

namespace dimmix::columns_family {

/// A part's place in one of the product's arrays.
struct Slice {
  Index first = 0;
  Index size = 0;

  [[nodiscard]] Index end() const { return first + size; }

  template <class Item>
  std::span<Item> operator()(std::span<Item> all) const {
    return all.subspan(first, size);
  }
};

/// One of a product's families.
struct Part {
  std::unique_ptr<Family> family;
  Slice statistics;
  Slice parameters;
  Slice stored;
  Slice row;
  Slice traces;
  bool is_first = false;
  /// The shifts add up to 0, and keep each part's scores small, for single precision's sake.
  double shift = 0;

  const Family* operator->() const { return family.get(); }
  Family* operator->() { return family.get(); }

  /// What this part adds to its scores, of an offset to the product's.
  [[nodiscard]] double share_of(double offset) const { return is_first ? offset + shift : shift; }

  /// Components without parameters, which stand for unused labels, stay so.
  [[nodiscard]] std::vector<Component> components(std::span<const Component> whole) const {
    std::vector<Component> own(whole.begin(), whole.end());
    for (Component& component : own) {
      if (!component.parameters.empty()) component.parameters = parameters(component.parameters);
    }
    return own;
  }
};

inline std::vector<Part> lay_out(std::vector<std::unique_ptr<Family>> families) {
  require(!families.empty(), "Columns needs at least one family");
  const Part none{};
  std::vector<Part> parts(families.size());
  for (std::size_t at = 0; at < parts.size(); ++at) {
    require(families[at] != nullptr, "family ", at, " of Columns is missing");
    const Part& before = at == 0 ? none : parts[at - 1];
    Part& part = parts[at];
    part.family = std::move(families[at]);
    require(part->n_rows() == parts[0]->n_rows(), "family ", at, " of Columns has ", part->n_rows(),
            " rows, but the first has ", parts[0]->n_rows());
    part.statistics = {before.statistics.end(), part->statistics_size()};
    part.parameters = {before.parameters.end(), part->parameter_size()};
    part.stored = {before.stored.end(), part->stored_size()};
    part.row = {before.row.end(), part->row_size()};
    part.traces = {before.traces.end(), std::ssize(part->traced_names())};
    part.is_first = at == 0;
    if (part.is_first) continue;
    part.shift = -part->typical_log_density();
    parts[0].shift -= part.shift;
  }
  return parts;
}

inline std::vector<std::string> distinct_traced_names(const std::vector<Part>& parts) {
  std::vector<std::string> plain;
  for (const Part& part : parts) std::ranges::move(part->traced_names(), std::back_inserter(plain));
  std::vector<std::string> names = plain;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    for (std::string& name : parts[at].traces(std::span(names))) {
      if (std::ranges::count(plain, name) == 1) continue;
      do {
        name.append("_").append(std::to_string(at));
      } while (std::ranges::count(names, name) > 1);
    }
  }
  return names;
}

/// Adds without reaching -∞.
inline void add_scores(const float* scores, Index count, float* sums) {
  constexpr float kLowest = -1e37F;
  for (Index at = 0; at < count; ++at) sums[at] = std::max(sums[at] + scores[at], kLowest);
}

}  // namespace dimmix::columns_family
