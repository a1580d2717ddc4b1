#include "family/counts/count_table.hpp"

#include <algorithm>
#include <iomanip>
#include <numeric>

#include "dimmix/core/error.hpp"

namespace dimmix::count_family {
namespace {

using kernels::kGroup;

template <class Cell>
Buffer<Cell> tiles_of(const CountTable& table, Index width) {
  Buffer<Cell> tiles(padded(table.n_rows()) * width);
  for (Index row = 0; row < table.n_rows(); ++row) {
    Cell* cells = &tiles[row / kGroup * width * kGroup + row % kGroup];
    for (const auto [feature, count] : table.entries(row)) {
      cells[feature * kGroup] = static_cast<Cell>(count);
    }
  }
  return tiles;
}

template <Index Count>
void score_lists(const CountTable& table, const double* constants, const double* const* slopes,
                 Rows rows, float* out, Index stride) {
  for (Index at = 0; at < rows.size(); ++at) {
    std::array<double, Count> sums;
    for (Index c = 0; c < Count; ++c) sums[c] = constants[c] + table.term(rows[at]);
    for (const auto [feature, count] : table.entries(rows[at])) {
      for (Index c = 0; c < Count; ++c) sums[c] += count * slopes[c][feature];
    }
    for (Index c = 0; c < Count; ++c) out[c * stride + at] = static_cast<float>(sums[c]);
  }
  for (Index c = 0; c < Count; ++c) {
    std::fill(out + c * stride + rows.size(), out + c * stride + padded(rows.size()), 0.0F);
  }
}

}  // namespace

void check_whole_numbers(DataView data, std::string_view noun) {
  check_not_empty(data);
  for (Index cell = 0; cell < data.n_rows * data.n_columns; ++cell) {
    const double value = data.values[cell];
    const bool is_in_range = value >= 0 && value <= kLargestCount;
    if (is_in_range ? value == static_cast<std::int32_t>(value) : std::isnan(value)) continue;
    refuse("row ", cell / data.n_columns, ", column ", cell % data.n_columns, " holds ",
           std::setprecision(16), value, "; ", noun,
           is_in_range ? " must be a whole number"
           : value < 0 ? " cannot be negative"
                       : " can be at most 1e9");
  }
}

bool has_missing_cells(DataView data) {
  return std::any_of(data.values, data.values + data.n_rows * data.n_columns,
                     [](double value) { return std::isnan(value); });
}

void CountTable::end_row(double term) {
  starts_.push_back(std::ssize(entries_));
  terms_.push_back(term);
}

void CountTable::finish() {
  // With more cells than this for each entry, tiles are no faster than lists.
  constexpr double kMostCellsPerEntry = 8;
  terms_.resize(padded(n_rows()));
  if (entries_.empty() || n_listed_ > kMostCellsPerEntry * entries_per_row()) return;
  if (std::ranges::max(entries_, {}, &Entry::count).count <= UINT8_MAX) {
    narrow_ = tiles_of<std::uint8_t>(*this, n_listed_);
  } else {
    wide_ = tiles_of<std::int32_t>(*this, n_listed_);
  }
}

CountTable CountTable::reordered(std::span<const Row> order) const {
  CountTable table(n_features_, n_features_ - n_listed_);
  table.entries_.reserve(entries_.size());
  for (const Row row : order) {
    table.entries_.insert(table.entries_.end(), entries(row).begin(), entries(row).end());
    table.end_row(term(row));
  }
  table.finish();
  return table;
}

double CountTable::sum(std::span<const Row> rows, Values sums) const {
  std::ranges::fill(sums.first(n_listed_), 0);
  std::ranges::fill(sums.subspan(n_listed_), static_cast<double>(rows.size()));
  double terms = 0;
  for (const Row row : rows) {
    terms += term(row);
    for (const auto [feature, count] : entries(row)) sums[feature] += count;
  }
  return terms;
}

double CountTable::sum_over_ones(ConstValues slopes) const {
  return std::reduce(slopes.begin() + n_listed_, slopes.end());
}

void CountTable::score(std::span<const Component> components, Rows rows, float* out,
                       Index stride) const {
  for (Index first = 0; first < std::ssize(components) && rows.size() > 0; first += kTogether) {
    const Index count = std::min(kTogether, std::ssize(components) - first);
    score_together(components.subspan(first, count), rows, out + first * stride, stride);
  }
}

void CountTable::score_together(std::span<const Component> components, Rows rows, float* out,
                                Index stride) const {
  const Index count = std::ssize(components);
  std::array<double, kTogether> constants{};
  std::array<const double*, kTogether> slopes{};
  for (Index c = 0; c < count; ++c) {
    slopes[c] = components[c].parameters.data();
    constants[c] = components[c].log_weight + sum_over_ones(components[c].parameters);
  }
  const Index first = rows[0];
  if (!has_tiles() || !rows.is_run() || first % kGroup != 0) {
    constexpr std::array kByCount{score_lists<1>, score_lists<2>, score_lists<3>, score_lists<4>};
    return kByCount[count - 1](*this, constants.data(), slopes.data(), rows, out, stride);
  }
  const auto run = [&](auto kernel, const auto& tiles) {
    kernel({&tiles[first * n_listed_], &terms_[first], padded(rows.size()), n_listed_,
            constants.data(), slopes.data()},
           count, out, stride);
  };
  wide_.empty() ? run(kernels_->linear_narrow, narrow_) : run(kernels_->linear_wide, wide_);
}

double CountTable::score_cost() const {
  return has_tiles() ? 0.05 + 0.017 * static_cast<double>(n_listed_)
                     : 0.3 + 0.2 * entries_per_row();
}

}  // namespace dimmix::count_family
