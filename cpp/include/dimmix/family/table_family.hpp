#pragma once

#include <algorithm>
#include <cmath>

#include "dimmix/core/error.hpp"
#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"

namespace dimmix {

/// A base for a family that is written one row at a time. It holds a copy of the table, which the
/// chains share. `Derived` is copyable, overrides Family's `log_likelihood`, `propose` and
/// `log_proposal`, and has two more methods, which the loops here call directly:
///
///   void add_row(ConstValues row, Values statistics) const;
///   double log_row_density(ConstValues row, ConstValues parameters) const;
///
/// `statistics[0]` is the number of rows, and is kept here. The rest are sums over the rows.
template <class Derived>
class TableFamily : public Family {
 public:
  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<Derived>(derived());
  }

  [[nodiscard]] Index n_rows() const final { return std::ssize(*cells_) / n_columns_; }
  [[nodiscard]] Index statistics_size() const final { return std::ssize(no_rows_); }
  [[nodiscard]] Index parameter_size() const final { return parameter_size_; }

  void reorder(std::span<const Row> order) final {
    std::vector<double> cells;
    cells.reserve(cells_->size());
    for (const Row from : order) std::ranges::copy(row_at(from), std::back_inserter(cells));
    cells_ = std::make_shared<const std::vector<double>>(std::move(cells));
  }

  void summarise(std::span<const Row> rows, Values statistics, Scratch& /*scratch*/) const final {
    std::ranges::fill(statistics, 0.0);
    for (const Row index : rows) derived().add_row(row_at(index), statistics);
    statistics[0] = static_cast<double>(rows.size());
  }

  void log_density(std::span<const Component> components, Rows rows, float* out, Index stride,
                   Scratch& /*scratch*/) const final {
    constexpr double kLeast = -1e30;
    for (const Component& component : components) {
      for (Index at = 0; at < rows.size(); ++at) {
        const double value = derived().log_row_density(row_at(rows[at]), component.parameters);
        if (!(value < kInfinity)) refuse("the family's log_row_density returned ", value);
        out[at] = static_cast<float>(std::max(component.log_weight + value, kLeast));
      }
      std::fill(out + rows.size(), out + padded(rows.size()), 0.0F);
      out += stride;
    }
  }

  /// The proposal given no rows, which is the prior.
  [[nodiscard]] double log_prior(ConstValues parameters) const override {
    return log_proposal(no_rows_, parameters);
  }

 protected:
  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `friend Derived` would expose all.
  TableFamily(DataView data, Index n_statistics, Index n_parameters)
      : n_columns_(data.n_columns), parameter_size_(n_parameters) {
    check_values(data);
    require(n_statistics > 0 && n_parameters > 0,
            "a family needs at least one statistic, the number of rows, and one parameter");
    no_rows_.resize(n_statistics);
    cells_ = std::make_shared<const std::vector<double>>(data.values,
                                                         data.values + data.n_rows * n_columns_);
    require(std::ranges::none_of(*cells_, [](double cell) { return std::isnan(cell); }),
            "the table holds NaN, and this family takes no missing cells");
  }

 private:
  [[nodiscard]] const Derived& derived() const { return static_cast<const Derived&>(*this); }
  [[nodiscard]] ConstValues row_at(Index index) const {
    return ConstValues(*cells_).subspan(index * n_columns_, n_columns_);
  }

  std::shared_ptr<const std::vector<double>> cells_;
  Index n_columns_;
  Index parameter_size_;
  std::vector<double> no_rows_;
};

}  // namespace dimmix
