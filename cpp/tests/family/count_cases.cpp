#include <cmath>

#include "dimmix/family/multinomial.hpp"
#include "family/cases.hpp"

namespace cases {
namespace {

double log_factorial(double count) {
  double sum = 0;
  for (int factor = 2; factor <= count; ++factor) sum += std::log(factor);
  return sum;
}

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

}  // namespace

std::vector<Case> count_cases() {
  return {
      multinomial("Multinomial", 3, {.row_total = 20}),
      multinomial("SparseMultinomial", 17, {.concentration = 2, .row_total = 2}),
  };
}

}  // namespace cases
