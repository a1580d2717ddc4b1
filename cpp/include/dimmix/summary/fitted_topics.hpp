#pragma once

#include "dimmix/franchise/words.hpp"

namespace dimmix {

/// Fixed topics, for new documents whose mixes of them are Dirichlet(`masses`). A document's
/// result depends on no other document, and on no random number.
class FittedTopics {
 public:
  /// `by_word` holds each word's probability under each topic, word by word. Neither is copied.
  FittedTopics(ConstValues by_word, ConstValues masses);

  /// Each document's expected mix, document by document, by zero-order collapsed variational
  /// inference (Asuncion and others 2009).
  [[nodiscard]] std::vector<double> mixes(const WordCounts& documents, Index n_threads = 1) const;

  /// Each document's log probability: each token is predicted from the expected mix given those
  /// before it, in a scrambled order.
  [[nodiscard]] std::vector<double> log_probabilities(const WordCounts& documents,
                                                      Index n_threads = 1) const;

 private:
  template <class Visit>
  void for_each(const WordCounts& documents, Index n_threads, Visit visit) const;

  ConstValues by_word_;
  ConstValues masses_;
};

}  // namespace dimmix
