// Kernels on whitened distances: Gaussian densities and their posterior predictives.
#pragma once

#include "vector.hpp"

namespace dimmix::kernels {
namespace {

/// `Width` consecutive vectors of a tile's rows.
template <class Real, Size Width>
class Strip {
 public:
  DIMMIX_INLINE Strip(const Whitening<Real>& map, Size first_row) {
    for (Size v = 0; v < Width; ++v) {
      const auto row = static_cast<std::size_t>(first_row + v * kLanes<Real>);
      starts_[v] = map.tile + row / kGroup * kGroup * map.n_columns + row % kGroup;
    }
  }
  [[nodiscard]] DIMMIX_INLINE Vector<Real> at(Size v, Size column) const {
    return load(starts_[v] + column * kGroup);
  }

 private:
  const Real* starts_[Width];
};

/// Adds the squares of z[first], ..., z[first + Height - 1], all held in registers.
template <Size Height, class Real, Size Width>
DIMMIX_INLINE void add_panel(const Strip<Real, Width>& strip, const Real* shift, const Real* matrix,
                             Size first, Vector<Real> (&distance)[Width]) {
  Vector<Real> z[Height][Width];
  const Real* rows[Height];
#pragma GCC unroll 4
  for (Size r = 0; r < Height; ++r) {
    rows[r] = matrix + (first + r) * (first + r + 1) / 2;
    for (Size v = 0; v < Width; ++v) z[r][v] = splat(-shift[first + r]);
  }
  const auto add_column = [&](Size column, Size top) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (Size v = 0; v < Width; ++v) {
      const Vector<Real> x = strip.at(v, column);
#pragma GCC unroll 4
      for (Size r = top; r < Height; ++r) z[r][v] += rows[r][column] * x;
    }
  };
  for (Size column = 0; column < first; ++column) add_column(column, 0);
#pragma GCC unroll 4
  for (Size r = 0; r < Height; ++r) {
    add_column(first + r, r);
    for (Size v = 0; v < Width; ++v) distance[v] += z[r][v] * z[r][v];
  }
}

template <class Real, Size Width>
DIMMIX_INLINE void add_triangular(const Strip<Real, Width>& strip, const Real* shift, Size d,
                                  Vector<Real> (&distance)[Width]) {
  const Real* matrix = shift + d;
  Size first = d % 4;
  if (first == 1) add_panel<1>(strip, shift, matrix, 0, distance);
  if (first == 2) add_panel<2>(strip, shift, matrix, 0, distance);
  if (first == 3) add_panel<3>(strip, shift, matrix, 0, distance);
  for (; first < d; first += 4) add_panel<4>(strip, shift, matrix, first, distance);
}

template <class Real, Size Width>
DIMMIX_INLINE void add_diagonal(const Strip<Real, Width>& strip, const Real* shift, Size d,
                                Size first, Size last, Vector<Real> (&distance)[Width]) {
  for (Size column = first; column < last; ++column) {
    for (Size v = 0; v < Width; ++v) {
      const Vector<Real> z = shift[d + column] * strip.at(v, column) - shift[column];
      distance[v] += z * z;
    }
  }
}

template <class Real, Size Width>
DIMMIX_INLINE void add_distances(const Whitening<Real>& map, const Strip<Real, Width>& strip,
                                 const Real* shift, Vector<Real> (&distance)[Width]) {
  constexpr Size kRun = 32;  // Partial sums keep the rounding of wide tables small.
  const Size d = map.n_columns;
  if (!map.diagonal) return add_triangular(strip, shift, d, distance);
  add_diagonal(strip, shift, d, 0, smaller(d, kRun), distance);
  for (Size first = kRun; first < d; first += kRun) {
    Vector<Real> part[Width] = {};
    add_diagonal(strip, shift, d, first, smaller(d, first + kRun), part);
    for (Size v = 0; v < Width; ++v) distance[v] += part[v];
  }
}

template <class Real>
DIMMIX_INLINE void store_score(Vector<Real> score, float* out) {
  // Overflow and NaN both mean a row that is immensely far away.
  score = larger(score, splat(Real(-1e30)));
  store(__builtin_convertvector(score, Matching<float, Real>), out);
}

template <Size Width, class Real>
DIMMIX_INLINE void gaussian_strip(const Whitening<Real>& map, Size first_row, Size n_components,
                                  float* const* out) {
  constexpr Size kHeader = Whitening<Real>::kHeader;
  const Size d = map.n_columns;
  const Size step = kHeader + d + (map.diagonal ? d : d * (d + 1) / 2);
  const Strip<Real, Width> strip(map, first_row);
  for (Size component = 0; component < n_components; ++component) {
    const Real* header = map.coefficients + component * step;
    const Real constant = header[0];
    Vector<Real> distance[Width];
    for (auto& lanes : distance) lanes = splat(header[1]);
    add_distances(map, strip, header + kHeader, distance);
    float* scores = out[component] + first_row;
    for (Size v = 0; v < Width; ++v) {
      store_score<Real>(constant - Real(0.5) * distance[v], scores + v * kLanes<Real>);
    }
  }
}

template <class Real>
DIMMIX_INLINE void gaussian_strips(const Whitening<Real> map, Size n_components,
                                   float* const* out) {
  constexpr Size kWidth = kRegisters / 8;
  const Size padded = (map.n_rows + kGroup - 1) / kGroup * kGroup;
  Size row = 0;
  for (; row + kWidth * kLanes<Real> <= padded; row += kWidth * kLanes<Real>) {
    gaussian_strip<kWidth>(map, row, n_components, out);
  }
  for (; row < padded; row += kLanes<Real>) gaussian_strip<1>(map, row, n_components, out);
}

template <class Real>
void gaussian(const Whitening<Real>& map, Size n_components, float* const* out) {
  // With one or two columns the loops' own upkeep would cost more than their arithmetic.
  if (map.n_columns == 1) {
    gaussian_strips<Real>({map.tile, map.n_rows, 1, true, map.coefficients}, n_components, out);
  } else if (map.n_columns == 2 && !map.diagonal) {
    gaussian_strips<Real>({map.tile, map.n_rows, 2, false, map.coefficients}, n_components, out);
  } else {
    gaussian_strips(map, n_components, out);
  }
}

/// Σ log(1 + slope z²) over the columns, with one logarithm for each run of them.
template <Size Width>
DIMMIX_INLINE void add_column_logs(const Strip<double, Width>& strip, const double* shift, Size d,
                                   const Doubles (&slope)[Width], Doubles (&logs)[Width]) {
  constexpr Size kRun = 8;  // Factors between 1e-30 and 1e30 then cannot overflow.
  for (Size first = 0; first < d; first += kRun) {
    Doubles product[Width];
    for (auto& lanes : product) lanes = splat(1.0);
    for (Size column = first; column < smaller(d, first + kRun); ++column) {
      for (Size v = 0; v < Width; ++v) {
        const Doubles z = shift[d + column] * strip.at(v, column) - shift[column];
        product[v] *= smaller(larger(1.0 + slope[v] * z * z, splat(1e-30)), splat(1e30));
      }
    }
    for (Size v = 0; v < Width; ++v) logs[v] += log<double>(product[v]);
  }
}

template <bool Weighted>
void predictive_of(const Whitening<double>& map, const double* weights, double precision,
                   const std::int32_t* labels, std::int32_t cluster, const Profile& stranger,
                   const Profile& member, float* out) {
  constexpr Size kWidth = 2;
  const double* shift = map.coefficients + Whitening<double>::kHeader;
  for (Size first = 0; first < kGroup; first += kWidth * kLanes<double>) {
    const Strip<double, kWidth> strip(map, first);
    Vector<std::int64_t> inside[kWidth];
    const auto pick = [&](Size v, double Profile::* field) __attribute__((always_inline)) {
      return inside[v] ? splat(member.*field) : splat(stranger.*field);
    };
    Doubles slope[kWidth];
    Doubles constant[kWidth];
    Doubles sum[kWidth] = {};
    for (Size v = 0; v < kWidth; ++v) {
      const auto own = load_as<Matching<std::int32_t, double>>(labels + first + v * kLanes<double>);
      inside[v] = __builtin_convertvector(own, Vector<std::int64_t>) == cluster;
      slope[v] = pick(v, &Profile::slope);
      constant[v] = pick(v, &Profile::constant);
      if constexpr (Weighted) {
        const Doubles weight = load(weights + first + v * kLanes<double>);
        const Doubles without =
            inside[v] ? larger(precision - weight, splat(1e-100)) : splat(precision);
        const Doubles shrinkage = without / (inside[v] ? splat(precision) : precision + weight);
        slope[v] = inside[v] ? -weight / shrinkage : weight * shrinkage;
        constant[v] += 0.5 * static_cast<double>(map.n_columns) * log<double>(shrinkage);
      }
    }
    const bool linear = stranger.power == 0;
    if (map.diagonal && !linear) {
      add_column_logs(strip, shift, map.n_columns, slope, sum);
    } else {
      add_distances(map, strip, shift, sum);
      for (Size v = 0; v < kWidth; ++v) {
        sum[v] *= slope[v];
        if (!linear) sum[v] = log<double>(larger(1.0 + sum[v], splat(1e-30)));
      }
    }
    for (Size v = 0; v < kWidth; ++v) {
      const Doubles term = linear ? sum[v] : pick(v, &Profile::power) * sum[v];
      store_score<double>(constant[v] + term, out + first + v * kLanes<double>);
    }
  }
}

void predictive(const Whitening<double>& map, const std::int32_t* labels, std::int32_t cluster,
                const Profile& stranger, const Profile& member, float* out) {
  predictive_of<false>(map, nullptr, 0, labels, cluster, stranger, member, out);
}

void weigh_scores(float peak, const float* weights, Size count, float* scores) {
  for (Size row = 0; row < count; row += kLanes<float>) {
    store_score<float>(peak + load(weights + row) * (load(scores + row) - peak), scores + row);
  }
}

void temper_scores(float peak, const Profile& profile, Size count, float* scores) {
  const auto slope = static_cast<float>(2 * profile.slope);
  for (Size row = 0; row < count; row += kLanes<float>) {
    const Floats logs = log<float>(1.0F + slope * (peak - load(scores + row)));
    store(static_cast<float>(profile.constant) + static_cast<float>(profile.power) * logs,
          scores + row);
  }
}

}  // namespace
}  // namespace dimmix::kernels
