#pragma once

#include <memory>
#include <vector>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"
#include "dimmix/family/rounding.hpp"

namespace dimmix {

/// A copy of real-valued data, laid out for the kernels. A rounded, censored or missing cell holds
/// a latent value from its interval. Copies share all but those latent values.
class RealColumns {
 public:
  /// `resolution` is the rounding step of each column or of all, with 0 for exact values; if it is
  /// empty, rounding and censoring are detected. New rows for a fitted model are given the
  /// `scales` of the rows that it was fitted to.
  explicit RealColumns(DataView data, const std::vector<double>& resolution = {},
                       std::vector<ColumnScale> scales = {});

  [[nodiscard]] Index n_rows() const { return n_rows_; }
  [[nodiscard]] Index n_columns() const { return std::ssize(scales_); }
  [[nodiscard]] const std::vector<ColumnScale>& scales() const { return scales_; }
  [[nodiscard]] const std::vector<Rounding>& rounding() const { return *rounding_; }

  /// Row-major, in the data's units.
  [[nodiscard]] const double* values() const { return cells().values.data(); }

  /// The rows as a kernel tile, in spreads from the median. Listed rows are gathered in `scratch`.
  template <class Real>
  const Real* tile(Rows rows, Scratch& scratch) const;

  void reorder(std::span<const Row> order);

  /// A row as it was given, with NaN for missing cells.
  [[nodiscard]] const double* written(Index row) const {
    return &written_->values[row * n_columns()];
  }
  [[nodiscard]] bool has_missing() const { return !written_->is_incomplete.empty(); }
  [[nodiscard]] bool is_incomplete(Index row) const {
    return has_missing() && written_->is_incomplete[row];
  }

  /// The columns that have latent cells.
  [[nodiscard]] const std::vector<Index>& latent_columns() const { return latent_columns_; }
  [[nodiscard]] Interval interval(Index row, Index column) const {
    return rounding()[column].interval(written(row)[column]);
  }
  /// Spreads the latent values over their intervals. It must come before `set_latent`.
  void start_latents(Generator& rng);
  void set_latent(Index row, Index column, double value);
  [[nodiscard]] std::vector<double> latents() const;
  void set_latents(ConstValues latents);

 private:
  struct Cells {
    std::vector<double> values;
    Buffer<float> tile;
    /// By row; empty if no cell is missing.
    std::vector<bool> is_incomplete;
  };

  [[nodiscard]] const Cells& cells() const { return own_.values.empty() ? *written_ : own_; }
  void set_written(std::vector<double> values);
  template <class Real>
  void gather(const double* values, Rows rows, Real* tile) const;

  Index n_rows_;
  std::vector<ColumnScale> scales_;
  std::vector<double> per_spread_;
  std::shared_ptr<const std::vector<Rounding>> rounding_;
  std::vector<Index> latent_columns_;
  std::shared_ptr<const Cells> written_;
  Cells own_;
};

}  // namespace dimmix
