#include "dimmix/family/multinomial.hpp"

#include <map>

#include "family/counts/incomplete_multinomial.hpp"

namespace dimmix {
namespace count_family {
namespace {

struct Patterns {
  std::vector<Pattern> distinct;
  /// Empty if no cell is missing. A row with no counts at all has none, which is -1.
  std::vector<Index> of_row;
};

Patterns find_patterns(DataView counts) {
  Patterns patterns;
  if (!has_missing_cells(counts)) return patterns;
  std::map<Pattern, Index> numbers;
  Pattern pattern;
  for (Index row = 0; row < counts.n_rows; ++row) {
    pattern.clear();
    for (Index word = 0; word < counts.n_columns; ++word) {
      if (!std::isnan(counts.at(row, word))) pattern.push_back(word);
    }
    if (!pattern.empty() && numbers.try_emplace(pattern, std::ssize(numbers)).second) {
      patterns.distinct.push_back(pattern);
    }
    patterns.of_row.push_back(pattern.empty() ? -1 : numbers[pattern]);
  }
  return patterns;
}

CountTable table_of(DataView counts, const Patterns& patterns) {
  CountTable table(counts.n_columns + std::ssize(patterns.distinct));
  for (Index row = 0; row < counts.n_rows; ++row) {
    double total = 0;
    double log_factorials = 0;
    for (Index word = 0; word < counts.n_columns; ++word) {
      const double count = counts.at(row, word);
      if (!(count > 0)) continue;
      table.add_entry(word, count);
      total += count;
      log_factorials += log_gamma(count + 1);
    }
    require(total <= kLargestCount, "row ", row, " adds up to ", total, "; the limit is 1e9");
    if (!patterns.distinct.empty()) table.add_entry(counts.n_columns + patterns.of_row[row], total);
    table.end_row(log_gamma(total + 1) - log_factorials);
  }
  table.finish();
  return table;
}

double mean_total(const CountTable& table, Index n_words) {
  double sum = 0;
  for (Index row = 0; row < table.n_rows(); ++row) {
    for (const auto [feature, count] : table.entries(row)) sum += feature < n_words ? count : 0;
  }
  return sum / static_cast<double>(table.n_rows());
}

}  // namespace
}  // namespace count_family

std::unique_ptr<Family> make_family(DataView counts, const MultinomialPrior& prior) {
  using namespace count_family;
  check_whole_numbers(counts, "a count");
  const Index n_words = counts.n_columns;
  Patterns patterns = find_patterns(counts);
  CountTable table = table_of(counts, patterns);
  const double total = prior.row_total ? *prior.row_total : mean_total(table, n_words);
  require(total >= 0 && total <= kLargestCount, "a row's total must be from 0 to 1e9; got ", total);
  auto family = std::make_unique<Multinomial>(
      std::move(table), n_words,
      prior.concentration.value_or(1 / std::sqrt(static_cast<double>(n_words))),
      std::max(std::round(total), 1.0));
  if (!patterns.distinct.empty()) {
    family = std::make_unique<IncompleteMultinomial>(*family, std::move(patterns.distinct));
  }
  family->measure_typical_density();
  return family;
}

}  // namespace dimmix
