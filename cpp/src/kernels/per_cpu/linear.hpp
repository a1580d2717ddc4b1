// Linear functions of rows of whole numbers.
#pragma once

#include "vector.hpp"

namespace dimmix::kernels {
namespace {

template <class Cell>
DIMMIX_INLINE Doubles widen(const Cell* cells) {
  // Lane by lane, since compilers turn this, and not a conversion of vectors, into one load.
  Matching<std::int32_t, double> whole;
#pragma GCC unroll 8
  for (Size lane = 0; lane < kLanes<double>; ++lane) whole[lane] = cells[lane];
  Doubles real;
#pragma GCC unroll 8
  for (Size lane = 0; lane < kLanes<double>; ++lane) real[lane] = whole[lane];
  return real;
}

/// `Count` functions share the work of widening the cells.
template <Size Count, class Cell>
void linear_together(const Linear<Cell>& maps, Size first, float* out, Size stride) {
  constexpr Size kWidth = kLanes<double>;
  const double* const* slopes = maps.slopes + first;
  for (Size row = 0; row < maps.n_rows; row += 2 * kWidth) {
    const Cell* cells = maps.tile + row / kGroup * maps.n_columns * kGroup + row % kGroup;
    Doubles sums[Count][2];
#pragma GCC unroll 8
    for (Size at = 0; at < 2 * Count; ++at) {
      sums[at / 2][at % 2] =
          load(maps.row_terms + row + at % 2 * kWidth) + maps.constants[first + at / 2];
    }
    for (Size column = 0; column < maps.n_columns; ++column, cells += kGroup) {
      const Doubles halves[2] = {widen(cells), widen(cells + kWidth)};
#pragma GCC unroll 8
      for (Size at = 0; at < 2 * Count; ++at) {
        sums[at / 2][at % 2] += halves[at % 2] * slopes[at / 2][column];
      }
    }
#pragma GCC unroll 8
    for (Size at = 0; at < 2 * Count; ++at) {
      store(__builtin_convertvector(sums[at / 2][at % 2], Matching<float, double>),
            out + (first + at / 2) * stride + row + at % 2 * kWidth);
    }
  }
}

template <class Cell>
void linear(const Linear<Cell>& maps, Size n_components, float* out, Size stride) {
  Size first = 0;
  for (; first + 4 <= n_components; first += 4) linear_together<4>(maps, first, out, stride);
  if (n_components - first == 3) linear_together<3>(maps, first, out, stride);
  if (n_components - first == 2) linear_together<2>(maps, first, out, stride);
  if (n_components - first == 1) linear_together<1>(maps, first, out, stride);
}

}  // namespace
}  // namespace dimmix::kernels
