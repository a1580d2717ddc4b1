#include "dimmix/franchise/corpus.hpp"

#include <algorithm>
#include <numeric>

#include "dimmix/core/error.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {

void WordCounts::check() const {
  require(!starts.empty() && starts.front() == 0 && starts.back() == std::ssize(words) &&
              std::ranges::is_sorted(starts) && words.size() == counts.size(),
          "the counts are not in compressed rows");
  Index n_tokens = 0;
  for (std::size_t at = 0; at < words.size(); ++at) {
    require(words[at] >= 0 && words[at] < n_words, "there is no word number ", words[at]);
    require(counts[at] >= 0, "a count is negative");
    n_tokens += counts[at];
  }
  require(n_tokens <= kMostRows, "the counts sum to ", n_tokens, ", past the limit of ", kMostRows,
          " tokens");
}

void WordCounts::append_tokens(Index document, std::vector<std::int32_t>& tokens) const {
  const std::size_t first = tokens.size();
  for (Index at = starts[document]; at < starts[document + 1]; ++at) {
    tokens.insert(tokens.end(), counts[at], words[at]);
  }
  const auto own = std::span(tokens).subspan(first);
  Generator fixed(std::accumulate(own.begin(), own.end(), std::uint64_t{0}));
  shuffle(fixed, own);
}

Corpus::Corpus(const WordCounts& counts) : starts{0}, n_words(counts.n_words) {
  counts.check();
  words.reserve(std::accumulate(counts.counts.begin(), counts.counts.end(), Index{0}));
  for (Index document = 0; document < counts.n_documents(); ++document) {
    counts.append_tokens(document, words);
    starts.push_back(std::ssize(words));
  }
  require(!words.empty(), "every document is empty");
}

}  // namespace dimmix
