#include <cmath>

#include "checks.hpp"
#include "dimmix/family/categorical.hpp"
#include "dimmix/family/columns.hpp"
#include "dimmix/family/multinomial.hpp"
#include "dimmix/family/poisson.hpp"
#include "family/cases.hpp"

namespace cases {
namespace {

using checks::log_factorial;

double multinomial_log_density(ConstValues stored, ConstValues row) {
  double sum = 0;
  double total = 0;
  for (std::size_t word = 0; word < row.size(); ++word) {
    sum += row[word] * std::log(stored[word]) - log_factorial(row[word]);
    total += row[word];
  }
  return sum + log_factorial(total);
}

Case multinomial(const std::string& name, Index n_words, const MultinomialPrior& prior) {
  return {name, n_words, [prior](DataView data) { return make_family(data, prior); },
          multinomial_log_density};
}

Case categorical(const std::string& name, const std::vector<double>& levels,
                 std::optional<double> concentration) {
  std::vector<ColumnScale> scales;
  scales.reserve(levels.size());
  for (const double count : levels) scales.push_back({0.45 * (count - 1), 1, 0, count - 1, 0, 1});
  return {name, std::ssize(levels),
          [=](DataView data) { return make_family(data, scales, CategoricalPrior{concentration}); },
          [=](ConstValues stored, ConstValues row) {
            double chance = 1;
            for (std::size_t column = 0; column < row.size(); ++column) {
              if (!std::isnan(row[column])) chance *= stored[static_cast<Index>(row[column])];
              stored = stored.subspan(static_cast<Index>(levels[column]));
            }
            return std::log(chance);
          }};
}

Case poisson(const std::string& name, Index d, const PoissonPrior& prior) {
  const std::vector<ColumnScale> scales(d, {3, 2, 0, 5, 3, 2});
  return {name, d, [=](DataView data) { return make_family(data, scales, prior); },
          [](ConstValues rates, ConstValues row) {
            double sum = 0;
            for (std::size_t at = 0; at < row.size(); ++at) {
              if (std::isnan(row[at])) continue;
              sum += row[at] * std::log(rates[at]) - rates[at] - log_factorial(row[at]);
            }
            return sum;
          }};
}

}  // namespace

Case product(const std::string& name, const std::vector<Case>& parts) {
  Case whole{name, 0, {}, {}};
  std::vector<Index> stored_sizes;
  for (const Case& part : parts) {
    whole.n_columns += part.n_columns;
    stored_sizes.push_back(part.blank()->stored_size());
  }
  whole.make = [=](DataView data) {
    std::vector<std::unique_ptr<Family>> families;
    for (Index first = 0; const Case& part : parts) {
      std::vector<double> own;
      own.reserve(data.n_rows * part.n_columns);
      for (Index cell = 0; cell < data.n_rows * part.n_columns; ++cell) {
        own.push_back(data.at(cell / part.n_columns, first + cell % part.n_columns));
      }
      families.push_back(part.on(own));
      first += part.n_columns;
    }
    return make_columns(std::move(families));
  };
  whole.log_density = [=](ConstValues stored, ConstValues row) {
    double sum = 0;
    for (std::size_t at = 0; at < parts.size(); ++at) {
      sum += parts[at].log_density(stored.first(stored_sizes[at]), row.first(parts[at].n_columns));
      stored = stored.subspan(stored_sizes[at]);
      row = row.subspan(parts[at].n_columns);
    }
    return sum;
  };
  whole.draw_hyperparameters = [=](Random& random) {
    std::vector<double> values;
    for (const Case& part : parts) {
      const auto& draw = part.draw_hyperparameters;
      std::ranges::copy(draw ? draw(random) : part.blank()->hyperparameters(),
                        std::back_inserter(values));
    }
    return values;
  };
  return whole;
}

std::vector<Case> count_cases(const Case& conjugate, const Case& not_conjugate) {
  const Case classes = categorical("Categorical", {2, 4, 1}, {});
  const Case counts = poisson("Poisson", 3, {});
  return {
      multinomial("Multinomial", 3, {.row_total = 20}),
      multinomial("SparseMultinomial", 17, {.concentration = 2, .row_total = 2}),
      classes,
      with_holes(categorical("Categorical", {3, 2, 5}, 0.6)),
      counts,
      with_holes(counts),
      poisson("LargePoisson", 1, {{300}, {1}}),
      product("Columns", {classes, conjugate, poisson("", 1, {{2}, {}}), conjugate}),
      product("ColumnsWithoutConjugacy", {not_conjugate, classes}),
  };
}

}  // namespace cases
