// Normal clusters. A hyperparameter that is given is fixed, and is in the data's units; one that
// is left empty is set from the columns' scales, or learned. A vector may be given as one number,
// and a matrix as one number, as its diagonal, or in full.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "dimmix/family/real_columns.hpp"

namespace dimmix {

/// `diagonal` applies the one-dimensional model to each column by itself.
enum class Covariance { full, diagonal };

/// Σ ~ InverseWishart(dof, scale) and μ | Σ ~ N(mean, Σ / mean_precision).
///
/// With p the side of Σ (1 if diagonal) and d columns, the defaults are: dof = p + 1;
/// mean = the columns' means; scale = 2 diag(C), C[j] ~ Gamma(1, rate 2 / variance of column j);
/// mean_precision ~ Gamma(1, 1), truncated to at most d / (100 p).
struct GaussianPrior {
  Covariance covariance = Covariance::full;
  std::vector<double> mean = {};
  std::optional<double> mean_precision = {};
  std::optional<double> dof = {};
  std::vector<double> scale = {};
};

/// Student's t clusters: row i is N(μ, Σ / u[i]), and u[i] ~ Gamma(ν / 2, rate ν / 2), where ν is
/// tail_dof.
///
/// By default tail_dof is learned, one value for all clusters. It is ∞, which is the normal family,
/// with probability 1/2, and otherwise one of 3, 4, 6, 8, 12, 20 and 40.
struct StudentPrior {
  GaussianPrior normal = {};
  std::optional<double> tail_dof = {};
};

/// Σ = covariance and μ ~ N(mean, Σ / mean_precision), with GaussianPrior's defaults.
struct KnownCovariancePrior {
  std::vector<double> covariance = {};
  std::vector<double> mean = {};
  std::optional<double> mean_precision = {};
};

/// Σ ~ InverseWishart(dof, scale) and, independently, μ ~ N(mean, mean_precision⁻¹).
///
/// The defaults extend Richardson and Green's (1997). With R[j] the range of column j:
/// dof = p + 3; mean = the midranges; mean_precision = diag(1 / R²);
/// scale = 2 diag(β), β[j] ~ Gamma(0.2, rate 10 / R[j]²).
struct IndependentGaussianPrior {
  Covariance covariance = Covariance::full;
  std::vector<double> mean = {};
  std::vector<double> mean_precision = {};
  std::optional<double> dof = {};
  std::vector<double> scale = {};
};

/// Stored parameters are μ, then all the entries of Σ or its diagonal, then any 1 / tail_dof.
std::unique_ptr<Family> make_family(RealColumns data, const StudentPrior& prior);
std::unique_ptr<Family> make_family(RealColumns data, const GaussianPrior& prior);
std::unique_ptr<Family> make_family(RealColumns data, const KnownCovariancePrior& prior);
std::unique_ptr<Family> make_family(RealColumns data, const IndependentGaussianPrior& prior);

}  // namespace dimmix
