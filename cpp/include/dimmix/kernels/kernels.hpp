// The inner loops, written once and built for each instruction set. Only plain pointers cross
// this boundary, and this header defines no function, so no code for one set can leak to another.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dimmix::kernels {

using Size = std::ptrdiff_t;

/// A tile stores rows in groups, column by column: cell (row, column) of `d` columns is at
/// `(row / kGroup * d + column) * kGroup + row % kGroup`. Kernels read and write whole groups, so
/// every per-row array must be padded to a multiple of kGroup.
inline constexpr Size kGroup = 16;

/// Affine maps z = Wx - b over a tile, one for each component, with W diagonal or lower
/// triangular. The coefficients of one map are: kHeader numbers whose meaning is the kernel's own,
/// then b, then W row by row without its zeros.
template <class Real>
struct Whitening {
  static constexpr Size kHeader = 2;
  const Real* tile;
  Size n_rows;
  Size n_columns;
  bool diagonal;
  const Real* coefficients;
};

/// Functions `constants[c] + row_terms[row] + Σ slopes[c][column] * cell`, over a tile.
template <class Cell>
struct Linear {
  const Cell* tile;
  const double* row_terms;
  Size n_rows;
  Size n_columns;
  const double* constants;
  const double* const* slopes;
};

/// A value for each of `n_components` and each row: `values[component * stride + row]`.
struct Scores {
  const float* values;
  Size stride;
  Size n_components;
  Size n_rows;
};

/// Turns the distance q = |z|² into `constant + power * log(1 + slope * q)`, or, with `power` 0,
/// into `constant + slope * q`. Under a diagonal W each column is transformed by itself.
struct Profile {
  double constant;
  double slope;
  double power;
};

/// The sum of the logarithms of factors that were each held between 1/32 and 32. Outside that
/// range a factor that was found by subtraction would be inaccurate.
struct Change {
  double log_sum;
  bool too_low;
  bool too_high;
};

/// What collapsed Gibbs sampling of one document's tokens reads and writes. A token takes topic k
/// with weight `(in_document[k] + masses[k]) * (counts[word][k] + smoothing) / (totals[k] +
/// all_smoothing)`, all counted without the token, or a new topic with weight `new_weight`.
struct TokenDraw {
  const std::int32_t* words;
  std::int32_t* labels;
  const float* uniforms;
  Size n_tokens;
  std::int32_t* counts;  // a row of `stride` for each word
  Size stride;
  std::int32_t* totals;
  std::int32_t* reaching;  // [c] is the number of cells of `counts` that exceed c
  std::int32_t* in_document;
  const float* masses;
  /// The topics on offer, padded with any topic, and each one's place among them. Null offers all
  /// topics below `n_offered`.
  const std::int32_t* offered;
  const std::int32_t* places;
  Size n_offered;
  float smoothing;
  float all_smoothing;
  float new_weight;
  float* scratch;  // for twice `n_offered`, padded
};

struct Table {
  const char* name;

  /// `out[c][row] = header[0] - (header[1] + |z|²) / 2`, for consecutive maps c.
  void (*gaussian_single)(const Whitening<float>&, Size n_components, float* const* out);
  void (*gaussian_double)(const Whitening<double>&, Size n_components, float* const* out);

  /// One map over one group of rows, under `member` where `labels` equals `cluster` and under
  /// `stranger` elsewhere.
  void (*predictive)(const Whitening<double>&, const std::int32_t* labels, std::int32_t cluster,
                     const Profile& stranger, const Profile& member, float* out);

  /// The same for rows x ~ N(μ, Σ / weight), where `precision` is that of the cluster's mean. The
  /// profiles' slopes are ignored, and their constants lack the factor that depends on the weight.
  void (*weighted_predictive)(const Whitening<double>&, const double* weights, double precision,
                              const std::int32_t* labels, std::int32_t cluster,
                              const Profile& stranger, const Profile& member, float* out);

  /// Turn Gaussian scores `peak - q / 2` into `peak - weights[row] * q / 2`, or into Student's
  /// `constant + power * log(1 + slope * q)`.
  void (*weigh_scores)(float peak, const float* weights, Size count, float* scores);
  void (*temper_scores)(float peak, const Profile&, Size count, float* scores);

  /// As `moments`, with each row of the table weighted. Returns the listed rows' total weight.
  double (*weighted_moments)(const double* table, const double* weights, Size n_columns,
                             bool diagonal, const std::int32_t* rows, Size count, double* mean,
                             double* scatter, double* scratch);

  /// The mean and the scatter (its diagonal, or all d² entries) of the listed rows of a row-major
  /// table. `scratch` holds `(d + 33) * (d + 8)` numbers, or none for the diagonal.
  void (*moments)(const double* table, Size n_columns, bool diagonal, const std::int32_t* rows,
                  Size count, double* mean, double* scatter, double* scratch);

  /// Writes function c of each row to `out[c * stride + row]`.
  void (*linear_narrow)(const Linear<std::uint8_t>&, Size n_components, float* out, Size stride);
  void (*linear_wide)(const Linear<std::int32_t>&, Size n_components, float* out, Size stride);

  /// Uniforms in (0, 1] that depend only on `key` and their position. `first` is a multiple of
  /// 2 * kGroup, and `out` is padded to one.
  void (*uniforms)(std::uint64_t key, Size first, Size count, float* out);

  /// Draws each row's label from `names`, given log weights. Early components have their
  /// probabilities resolved most finely. `scratch` holds `2 * kGroup * n_components` numbers.
  void (*draw_labels)(const Scores&, const float* uniforms, const std::int32_t* names,
                      float* scratch, std::int32_t* labels);

  /// Lists the positions at which two arrays differ, and returns how many there are.
  Size (*differences)(const std::int32_t* before, const std::int32_t* after, Size count,
                      std::int32_t* positions);

  /// `out[row] = log Σ exp(values[component][row])`.
  void (*log_sum)(const Scores&, float* out);

  /// The factor by which each row's mixture density changes when the first `n_removed` components
  /// give way to the others.
  Change (*density_change)(const Scores&, Size n_removed, const float* log_mixture, float* factors);

  /// `logs[row] += log(factors[row])`.
  void (*add_logs)(const float* factors, Size count, float* logs);

  /// Draws the tokens' topics in turn. Stops at a token that takes a new topic, which it leaves as
  /// it was, and returns its position, or else `n_tokens`.
  Size (*draw_tokens)(const TokenDraw&);
};

/// The tables that this processor can run, from the portable one to the fastest, then null.
const Table* const* available();

/// The fastest table, or the one that the environment variable DIMMIX_KERNELS names.
const Table& active();

}  // namespace dimmix::kernels
