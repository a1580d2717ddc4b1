#pragma once

#include <vector>

#include "dimmix/core/types.hpp"

namespace dimmix {

/// Word counts by document, in compressed rows.
struct WordCounts {
  std::span<const Index> starts;
  std::span<const std::int32_t> words;
  std::span<const std::int32_t> counts;
  Index n_words;

  [[nodiscard]] Index n_documents() const { return std::ssize(starts) - 1; }
  void check() const;
  /// Appends a document's tokens, in an order that is scrambled but depends on nothing else.
  void append_tokens(Index document, std::vector<std::int32_t>& tokens) const;
};

/// Documents as runs of tokens.
struct Corpus {
  explicit Corpus(const WordCounts& counts);

  std::vector<Index> starts;
  std::vector<std::int32_t> words;
  Index n_words;
};

}  // namespace dimmix
