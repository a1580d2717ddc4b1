// Means and scatters of listed rows. Sums are taken about the first row, which lies in the
// cluster, so that removing the mean at the end cancels few digits.
#pragma once

#include "vector.hpp"

namespace dimmix::kernels {
namespace {

template <bool Weighted>
struct ListedRows {
  const double* table;
  const double* weights;
  Size d;
  const std::int32_t* rows;
  Size count;

  [[nodiscard]] DIMMIX_INLINE const double* operator[](Size at) const {
    return table + rows[at] * d;
  }
  [[nodiscard]] DIMMIX_INLINE double weight(Size at) const {
    return Weighted ? weights[rows[at]] : 1;
  }
};

template <Size D, class Rows>
void narrow_sums(Rows rows, double* sums, double* products) {
  double sum[D] = {};
  double product[D][D] = {};
  rows.d = D;
  const double* origin = rows[0];
  for (Size at = 1; at < rows.count; ++at) {
    double y[D];
    for (Size i = 0; i < D; ++i) y[i] = rows[at][i] - origin[i];
    for (Size i = 0; i < D; ++i) {
      const double weighted = rows.weight(at) * y[i];
      sum[i] += weighted;
      for (Size j = 0; j <= i; ++j) product[i][j] += weighted * y[j];
    }
  }
  for (Size i = 0; i < D; ++i) {
    sums[i] = sum[i];
    for (Size j = 0; j <= i; ++j) products[i * D + j] = product[i][j];
  }
}

template <class Rows>
void diagonal_sums(Rows rows, double* __restrict sums, double* __restrict squares) {
  const double* origin = rows[0];
  for (Size column = 0; column < rows.d; ++column) sums[column] = squares[column] = 0;
  for (Size at = 1; at < rows.count; ++at) {
    const double* row = rows[at];
    const double weight = rows.weight(at);
    for (Size column = 0; column < rows.d; ++column) {
      const double y = row[column] - origin[column];
      sums[column] += weight * y;
      squares[column] += weight * y * y;
    }
  }
}

/// Adds y[i] * y to row i of `products`, for `Height` rows from `first` and every y of a batch.
template <Size Height>
DIMMIX_INLINE void add_products(const double* batch, Size count, Size width, Size first,
                                double* products) {
  for (Size column = 0; column < first + Height; column += kLanes<double>) {
    Doubles sum[Height] = {};
    for (const double* y = batch; y < batch + count * width; y += width) {
      const Doubles part = load(y + column);
      for (Size r = 0; r < Height; ++r) sum[r] += y[first + r] * part;
    }
    for (Size r = 0; r < Height; ++r) {
      double* target = products + (first + r) * width + column;
      store(load(target) + sum[r], target);
    }
  }
}

template <bool Weighted>
void full_sums(ListedRows<Weighted> rows, double* __restrict sums, double* scatter,
               double* scratch) {
  constexpr Size kBatch = 32;
  const Size d = rows.d;
  const Size width = (d + kLanes<double> - 1) / kLanes<double> * kLanes<double>;
  double* __restrict products = scratch;
  double* __restrict batch = scratch + d * width;
  __builtin_memset(scratch, 0, sizeof(double) * width * (d + smaller(kBatch, rows.count)));
  __builtin_memset(sums, 0, sizeof(double) * d);
  const double* origin = rows[0];
  for (Size start = 1; start < rows.count; start += kBatch) {
    const Size count = smaller(kBatch, rows.count - start);
    for (Size at = 0; at < count; ++at) {
      const double* row = rows[start + at];
      if (start + at + kBatch < rows.count) __builtin_prefetch(rows[start + at + kBatch]);
      const double root = Weighted ? __builtin_sqrt(rows.weight(start + at)) : 1;
      for (Size j = 0; j < d; ++j)
        sums[j] += root * (batch[at * width + j] = root * (row[j] - origin[j]));
    }
    Size first = 0;
    for (; first + 8 <= d; first += 8) add_products<8>(batch, count, width, first, products);
    for (; first + 2 <= d; first += 2) add_products<2>(batch, count, width, first, products);
    if (first < d) add_products<1>(batch, count, width, first, products);
  }
  for (Size i = 0; i < d; ++i) {
    for (Size j = 0; j <= i; ++j) scatter[i * d + j] = products[i * width + j];
  }
}

template <bool Weighted>
double moments_of(const double* table, const double* weights, Size d, bool diagonal,
                  const std::int32_t* list, Size count, double* mean, double* scatter,
                  double* scratch) {
  const ListedRows<Weighted> rows{table, weights, d, list, count};
  if (d == 1) {
    narrow_sums<1>(rows, mean, scatter);
  } else if (diagonal) {
    diagonal_sums(rows, mean, scatter);
  } else if (d == 2) {
    narrow_sums<2>(rows, mean, scatter);
  } else if (d == 3) {
    narrow_sums<3>(rows, mean, scatter);
  } else if (d == 4) {
    narrow_sums<4>(rows, mean, scatter);
  } else {
    full_sums(rows, mean, scatter, scratch);
  }
  double total = Weighted ? 0 : static_cast<double>(count);
  for (Size at = 0; Weighted && at < count; ++at) total += rows.weight(at);
  const double share = 1 / total;
  for (Size i = 0; i < d; ++i) {
    if (diagonal) {
      scatter[i] -= share * mean[i] * mean[i];
      continue;
    }
    for (Size j = 0; j <= i; ++j) {
      scatter[j * d + i] = scatter[i * d + j] -= share * mean[i] * mean[j];
    }
  }
  for (Size i = 0; i < d; ++i) mean[i] = rows[0][i] + share * mean[i];
  return total;
}

void moments(const double* table, Size d, bool diagonal, const std::int32_t* rows, Size count,
             double* mean, double* scatter, double* scratch) {
  moments_of<false>(table, nullptr, d, diagonal, rows, count, mean, scatter, scratch);
}

}  // namespace
}  // namespace dimmix::kernels
