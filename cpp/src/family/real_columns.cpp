#include "dimmix/family/real_columns.hpp"

#include <algorithm>
#include <type_traits>

#include "dimmix/core/error.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

Index tile_position(Index row, Index column, Index n_columns) {
  return (row / kernels::kGroup * n_columns + column) * kernels::kGroup + row % kernels::kGroup;
}

std::vector<Rounding> rounding_of(DataView data, std::vector<double> resolution,
                                  const std::vector<ColumnScale>& scales) {
  if (!resolution.empty()) resolution = for_each_column(resolution, data.n_columns, "resolution");
  std::vector<Rounding> rounding(data.n_columns);
  for (Index column = 0; column < data.n_columns; ++column) {
    if (resolution.empty()) {
      rounding[column] = detect_rounding(data, column, scales[column]);
      continue;
    }
    const double step = resolution[column];
    require(step >= 0 && step <= 1e100, "resolution must be 0 or a positive number; got ", step);
    rounding[column].step = step;
  }
  return rounding;
}

}  // namespace

RealColumns::RealColumns(DataView data, const std::vector<double>& resolution,
                         std::vector<ColumnScale> scales)
    : n_rows_(data.n_rows), scales_(std::move(scales)) {
  check_values(data);
  if (scales_.empty()) scales_ = measure_columns(data);
  require(n_columns() == data.n_columns, "the data have ", data.n_columns,
          " columns, but the model has ", n_columns());
  rounding_ = std::make_shared<const std::vector<Rounding>>(rounding_of(data, resolution, scales_));
  for (Index column = 0; column < n_columns(); ++column) {
    require_positive(scales_[column].spread, "a column's spread");
    per_spread_.push_back(1 / scales_[column].spread);
  }
  set_written({data.values, data.values + n_rows_ * n_columns()});
  for (Index column = 0; column < n_columns(); ++column) {
    bool is_latent = !rounding()[column].is_exact();
    for (Index row = 0; has_missing() && !is_latent && row < n_rows_; ++row) {
      is_latent = std::isnan(data.at(row, column));
    }
    if (is_latent) latent_columns_.push_back(column);
  }
}

void RealColumns::set_written(std::vector<double> values) {
  written_.reset();
  Buffer<float> tile(padded(n_rows_) * n_columns());
  gather(values.data(), {0, n_rows_}, tile.data());
  std::vector<bool> is_incomplete;
  for (Index cell = 0; cell < std::ssize(values); ++cell) {
    if (!std::isnan(values[cell])) continue;
    is_incomplete.resize(n_rows_);
    is_incomplete[cell / n_columns()] = true;
  }
  written_ = std::make_shared<const Cells>(
      Cells{std::move(values), std::move(tile), std::move(is_incomplete)});
}

template <class Real>
void RealColumns::gather(const double* values, Rows rows, Real* tile) const {
  const Index d = n_columns();
  for (Index first = 0; first < rows.size(); first += kernels::kGroup) {
    std::array<const double*, kernels::kGroup> group{};
    for (Index lane = 0; lane < kernels::kGroup; ++lane) {
      group[lane] = values + rows[std::min(first + lane, rows.size() - 1)] * d;
    }
    for (Index column = 0; column < d; ++column) {
      const double median = scales_[column].median;
      const double per_spread = per_spread_[column];
      for (const double* row : group)
        *tile++ = static_cast<Real>((row[column] - median) * per_spread);
    }
  }
}

template <class Real>
const Real* RealColumns::tile(Rows rows, Scratch& scratch) const {
  if constexpr (std::is_same_v<Real, float>) {
    if (rows.is_run() && rows[0] % kernels::kGroup == 0) {
      return cells().tile.data() + rows[0] * n_columns();
    }
  }
  Real* gathered = scratch.get<Real>(padded(rows.size()) * n_columns());
  gather(values(), rows, gathered);
  return gathered;
}

template const float* RealColumns::tile(Rows, Scratch&) const;
template const double* RealColumns::tile(Rows, Scratch&) const;

void RealColumns::reorder(std::span<const Row> order) {
  std::vector<double> reordered(n_rows_ * n_columns());
  auto next = reordered.begin();
  for (const Row row : order) next = std::copy_n(values() + row * n_columns(), n_columns(), next);
  set_written(std::move(reordered));
}

void RealColumns::start_latents(Generator& rng) {
  if (latent_columns_.empty()) return;
  own_ = *written_;
  for (Index row = 0; row < n_rows_; ++row) {
    for (const Index column : latent_columns_) {
      const auto [lower, upper] = interval(row, column);
      const double beyond = 0.5 * scales_[column].spread * exponential(rng);
      double value = std::lerp(lower, upper, uniform(rng));
      if (lower == -kInfinity) value = upper - beyond;
      if (upper == kInfinity) value = lower + beyond;
      if (std::isinf(value)) value = scales_[column].median + scales_[column].spread * normal(rng);
      set_latent(row, column, value);
    }
  }
}

void RealColumns::set_latent(Index row, Index column, double value) {
  own_.values[row * n_columns() + column] = value;
  own_.tile[tile_position(row, column, n_columns())] =
      static_cast<float>((value - scales_[column].median) * per_spread_[column]);
}

std::vector<double> RealColumns::latents() const {
  std::vector<double> latents;
  latents.reserve(n_rows_ * latent_columns_.size());
  for (Index row = 0; row < n_rows_; ++row) {
    for (const Index column : latent_columns_) {
      latents.push_back(values()[row * n_columns() + column]);
    }
  }
  return latents;
}

void RealColumns::set_latents(ConstValues latents) {
  require(latents.size() == n_rows_ * latent_columns_.size(),
          "the stored latent values belong to other data");
  if (latent_columns_.empty()) return;
  if (own_.values.empty()) own_ = *written_;
  auto next = latents.begin();
  for (Index row = 0; row < n_rows_; ++row) {
    for (const Index column : latent_columns_) set_latent(row, column, *next++);
  }
}

}  // namespace dimmix
