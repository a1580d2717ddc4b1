#pragma once

#include <algorithm>
#include <numeric>

#include "dimmix/family/family.hpp"

namespace dimmix {

/// Partial statistics are kept for each task, so their size limits the number of tasks.
inline Index most_tally_tasks(Index n_keys, Index statistics_size) {
  constexpr Index kMostNumbers = Index{1} << 22;
  return std::clamp<Index>(kMostNumbers / (n_keys * statistics_size), 2, 64);
}

/// Sorts `count` rows by their keys, and calls `use(key, rows)` for each key that has any.
template <class RowAt, class KeyAt, class Use>
void group_rows(Index count, Index n_keys, RowAt row_at, KeyAt key_at, Scratch& scratch, Use use) {
  Row* sorted = scratch.get<Row, 0>(2 * count);
  Row* ranks = sorted + count;
  Row* starts = scratch.get<Row, 1>(n_keys + 1);
  std::fill_n(starts, n_keys + 1, 0);
  for (Index at = 0; at < count; ++at) ranks[at] = starts[key_at(at)]++;
  std::exclusive_scan(starts, starts + n_keys + 1, starts, 0);
  for (Index at = 0; at < count; ++at)
    sorted[starts[key_at(at)] + ranks[at]] = static_cast<Row>(row_at(at));
  for (Index key = 0; key < n_keys; ++key) {
    const std::span<const Row> rows(sorted + starts[key], sorted + starts[key + 1]);
    if (!rows.empty()) use(key, rows);
  }
}

/// Statistics by key. Those of a key with no rows are marked by a count of 0, and are otherwise
/// left as they were.
class Tally {
 public:
  Tally(double* numbers, Index n_keys, Index statistics_size)
      : numbers_(numbers), n_keys_(n_keys), size_(statistics_size) {}

  Values operator[](Index key) const {
    return {numbers_ + key * size_, numbers_ + (key + 1) * size_};
  }
  /// The tally that follows `task` others like this one in memory.
  [[nodiscard]] Tally of_task(Index task) const {
    return {numbers_ + task * n_keys_ * size_, n_keys_, size_};
  }

  /// Adds what the first `n_tasks` tallies hold for a key, in task order.
  void add_tasks(const Family& family, Index n_tasks, Index key, Values statistics) const {
    for (Index task = 0; task < n_tasks; ++task) {
      const Values part = of_task(task)[key];
      if (part[0] > 0) family.add(part, statistics);
    }
  }

  template <class RowAt, class KeyAt>
  void fill(const Family& family, Index count, RowAt row_at, KeyAt key_at, Scratch& scratch) const {
    for (Index key = 0; key < n_keys_; ++key) (*this)[key][0] = 0;
    group_rows(count, n_keys_, row_at, key_at, scratch, [&](Index key, std::span<const Row> rows) {
      family.summarise(rows, (*this)[key], scratch.inner());
    });
  }

 private:
  double* numbers_;
  Index n_keys_;
  Index size_;
};

}  // namespace dimmix
