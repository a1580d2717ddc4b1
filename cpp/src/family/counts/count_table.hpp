#pragma once

#include <string_view>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"

namespace dimmix::count_family {

inline constexpr double kLargestCount = 1e9;

/// Refuses an empty table, and any cell that is neither NaN nor a whole number up to kLargestCount.
/// `noun` says what a cell is.
void check_whole_numbers(DataView data, std::string_view noun);

bool has_missing_cells(DataView data);

/// Rows of counts, by feature, each with a term of its log density that no parameter changes.
/// They are kept as lists without the zeros and, if zeros are few, as tiles for the kernels too.
class CountTable {
 public:
  struct Entry {
    std::int32_t feature;
    std::int32_t count;
  };

  /// The last `n_ones` features are 1 in every row, and are not listed.
  explicit CountTable(Index n_features, Index n_ones = 0)
      : n_features_(n_features), n_listed_(n_features - n_ones) {}

  void add_entry(Index feature, double count) {
    if (count == 0) return;
    entries_.push_back({static_cast<std::int32_t>(feature), static_cast<std::int32_t>(count)});
  }
  void end_row(double term);
  /// Called once, after the last row.
  void finish();

  [[nodiscard]] CountTable reordered(std::span<const Row> order) const;

  [[nodiscard]] Index n_rows() const { return std::ssize(starts_) - 1; }
  [[nodiscard]] Index n_features() const { return n_features_; }
  [[nodiscard]] double term(Index row) const { return terms_[row]; }
  [[nodiscard]] std::span<const Entry> entries(Index row) const {
    return {entries_.data() + starts_[row], entries_.data() + starts_[row + 1]};
  }
  [[nodiscard]] double entries_per_row() const {
    return static_cast<double>(entries_.size()) / static_cast<double>(n_rows());
  }

  /// Overwrites `sums` with each feature's total, and returns the total of the terms.
  double sum(std::span<const Row> rows, Values sums) const;

  /// What the features that are 1 in every row add to a row's score.
  [[nodiscard]] double sum_over_ones(ConstValues slopes) const;

  /// As `Family::log_density`, where a component's parameters are the features' slopes.
  void score(std::span<const Component> components, Rows rows, float* out, Index stride) const;

  /// Nominal nanoseconds to score one row under one component.
  [[nodiscard]] double score_cost() const;

 private:
  static constexpr Index kTogether = 4;

  void score_together(std::span<const Component> components, Rows rows, float* out,
                      Index stride) const;
  [[nodiscard]] bool has_tiles() const { return !narrow_.empty() || !wide_.empty(); }

  Index n_features_;
  Index n_listed_;
  std::vector<Entry> entries_;
  std::vector<Index> starts_{0};
  Buffer<double> terms_;
  Buffer<std::uint8_t> narrow_;
  Buffer<std::int32_t> wide_;
  const kernels::Table* kernels_ = &kernels::active();
};

}  // namespace dimmix::count_family
