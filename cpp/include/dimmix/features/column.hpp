#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "dimmix/core/types.hpp"

namespace dimmix::features {

/// The rows that have one feature, a bit each. The bits past the last row are 0.
struct Column {
  static constexpr Index kWordRows = 64;

  std::vector<std::uint64_t> words;

  static Index n_words(Index n_rows) { return (n_rows + kWordRows - 1) / kWordRows; }
  static Column none(Index n_rows) { return {std::vector<std::uint64_t>(n_words(n_rows))}; }
  static Column all(Index n_rows) {
    Column column{std::vector<std::uint64_t>(n_words(n_rows), ~std::uint64_t{0})};
    column.words.back() >>= n_words(n_rows) * kWordRows - n_rows;
    return column;
  }

  [[nodiscard]] bool has(std::size_t row) const {
    return ((words[row / kWordRows] >> (row % kWordRows)) & 1U) != 0;
  }
  void flip(std::size_t row) { words[row / kWordRows] ^= std::uint64_t{1} << (row % kWordRows); }

  /// The number of rows in both.
  [[nodiscard]] Index overlap(const Column& other) const {
    Index count = 0;
    for (std::size_t at = 0; at < words.size(); ++at) {
      count += std::popcount(words[at] & other.words[at]);
    }
    return count;
  }
  [[nodiscard]] Index size() const { return overlap(*this); }

  friend Column operator^(Column left, const Column& right) {
    for (std::size_t at = 0; at < left.words.size(); ++at) left.words[at] ^= right.words[at];
    return left;
  }
  friend Column operator&(Column left, const Column& right) {
    for (std::size_t at = 0; at < left.words.size(); ++at) left.words[at] &= right.words[at];
    return left;
  }

  /// Calls `visit(row)` for each row that has the feature, in a range that starts on a word.
  template <class Visit>
  void for_each(Index first, Index last, Visit visit) const {
    for (Index at = first / kWordRows; at < n_words(last); ++at) {
      for (std::uint64_t word = words[at]; word != 0; word &= word - 1) {
        visit(at * kWordRows + std::countr_zero(word));
      }
    }
  }
};

}  // namespace dimmix::features
