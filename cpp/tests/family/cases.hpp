// The families that must obey the shared laws and pass Geweke's test. To add one, list it in
// `all_cases`.
#pragma once

#include <functional>
#include <random>
#include <string>

#include "dimmix/family/column_scale.hpp"
#include "dimmix/family/family.hpp"

namespace cases {

using namespace dimmix;
using Random = std::mt19937_64;

struct Case {
  std::string name;
  Index n_columns;
  /// The prior must not depend on the rows, and must accept rows of zeros.
  std::function<std::unique_ptr<Family>(DataView)> make;
  /// A row's log density given stored parameters, written plainly.
  std::function<double(ConstValues stored, ConstValues row)> log_density;
  /// A draw of `Family::hyperparameters` from their prior, if any are learned.
  std::function<std::vector<double>(Random&)> draw_hyperparameters = {};
  /// Turns some simulated cells into NaN, for families that sum those out.
  std::function<void(std::vector<double>&)> hide = {};

  [[nodiscard]] std::unique_ptr<Family> on(const std::vector<double>& rows) const {
    return make({rows.data(), std::ssize(rows) / n_columns, n_columns});
  }
  [[nodiscard]] std::unique_ptr<Family> blank() const { return on(std::vector<double>(n_columns)); }
};

std::vector<Case> all_cases();

/// Those of them that hold codes or counts, some beside the columns of these two.
std::vector<Case> count_cases(const Case& conjugate, const Case& not_conjugate);

/// The parts' columns, side by side.
Case product(const std::string& name, const std::vector<Case>& parts);

/// Normal clusters that overlap, on columns that were rounded to this step.
Case overlapping_normal(Index d, double step = 0);

/// The same with learned tails, which are normal until they are set.
Case overlapping_student(Index d, double step = 0);

/// Blanks every fourth cell that is simulated, whatever it holds.
Case with_holes(Case model);

/// The stored parameters are a mean, then a covariance or its diagonal.
double normal_log_density(ConstValues stored, ConstValues row);

inline std::vector<double> draw_from_prior(const Family& family, Generator& rng) {
  std::vector<double> parameters(family.parameter_size());
  family.propose(std::vector<double>(family.statistics_size()), parameters, rng);
  return parameters;
}

inline void append_row(const Family& family, ConstValues parameters, std::vector<double>& rows,
                       Generator& rng) {
  rows.resize(rows.size() + family.row_size());
  family.draw_row(parameters, Values(rows).last(family.row_size()), rng);
}

inline std::vector<double> stored_form(const Family& family, ConstValues parameters) {
  std::vector<double> stored(family.stored_size());
  family.store(parameters, stored);
  return stored;
}

}  // namespace cases
