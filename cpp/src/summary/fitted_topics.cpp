#include "dimmix/summary/fitted_topics.hpp"

#include <numeric>

#include "dimmix/core/workers.hpp"

namespace dimmix {
namespace {

double sum_of(ConstValues values) { return std::reduce(values.begin(), values.end()); }

/// After a token, a document's mix is a blend of Dirichlets, with weights `joint` / `sum`. This
/// replaces the `masses` by those of the one with that mean and total variance (Minka and Lafferty
/// 2002), and returns their new total. Merely adding the weights would make it too sure.
double absorb(ConstValues joint, double sum, double total, Values masses) {
  double spread = 0;
  double doubt = 0;
  for (std::size_t k = 0; k < masses.size(); ++k) {
    const double share = joint[k] / sum;
    masses[k] += share;
    spread += masses[k] * (total + 1 - masses[k]);
    doubt += share * (1 - share);
  }
  const double added = total + 1;
  const double shrinkage = (spread - doubt) / (spread + doubt * added);
  if (!(shrinkage > 0)) return added;
  for (double& mass : masses) mass *= shrinkage;
  return added * shrinkage;
}

}  // namespace

FittedTopics::FittedTopics(ConstValues by_word, ConstValues masses)
    : by_word_(by_word), masses_(masses) {
  require(!masses.empty() && by_word.size() % masses.size() == 0,
          "the topics and their masses differ in number");
}

template <class Visit>
void FittedTopics::for_each(const WordCounts& documents, Index n_threads, Visit visit) const {
  constexpr Index kPerTask = 64;
  documents.check();
  require(documents.n_words * std::ssize(masses_) == std::ssize(by_word_),
          "the documents and the topics differ in their words");
  const Index count = documents.n_documents();
  Workers(n_threads).run((count + kPerTask - 1) / kPerTask, [&](Index task, Scratch& scratch) {
    for (Index at = task * kPerTask; at < std::min(count, (task + 1) * kPerTask); ++at) {
      visit(at, scratch);
    }
  });
}

std::vector<double> FittedTopics::mixes(const WordCounts& documents, Index n_threads) const {
  constexpr Index kMostPasses = 100;
  constexpr double kTolerance = 2e-4;
  const Index n_topics = std::ssize(masses_);
  std::vector<double> result(std::max<Index>(documents.n_documents(), 0) * n_topics);
  for_each(documents, n_threads, [&](Index document, Scratch& scratch) {
    const Index first = documents.starts[document];
    const Index n_entries = documents.starts[document + 1] - first;
    const Values mix = Values(result).subspan(document * n_topics, n_topics);
    double* shares = scratch.get<double>(n_entries * n_topics);
    const Values next(scratch.get<double, 1>(2 * n_topics), n_topics);
    const Values counted(next.data() + n_topics, n_topics);
    std::fill_n(shares, n_entries * n_topics, 0);
    std::ranges::fill(mix, 0);
    for (Index pass = 0; pass < kMostPasses; ++pass) {
      std::ranges::fill(counted, 0);
      for (Index entry = 0; entry < n_entries; ++entry) {
        const double* word = &by_word_[documents.words[first + entry] * n_topics];
        double* share = shares + entry * n_topics;
        for (Index k = 0; k < n_topics; ++k) {
          next[k] = word[k] * (masses_[k] + std::max(mix[k] - share[k], 0.0));
        }
        const double scale = 1 / sum_of(next);
        const double count = documents.counts[first + entry];
        for (Index k = 0; k < n_topics; ++k) counted[k] += count * (share[k] = next[k] * scale);
      }
      double change = 0;
      for (Index k = 0; k < n_topics; ++k) {
        change = std::max(change, std::abs(counted[k] - std::exchange(mix[k], counted[k])));
      }
      if (change <= kTolerance * sum_of(mix)) break;
    }
    const double total = sum_of(mix) + sum_of(masses_);
    for (Index k = 0; k < n_topics; ++k) mix[k] = (mix[k] + masses_[k]) / total;
  });
  return result;
}

std::vector<double> FittedTopics::log_probabilities(const WordCounts& documents,
                                                    Index n_threads) const {
  const Index n_topics = std::ssize(masses_);
  std::vector<double> result(std::max<Index>(documents.n_documents(), 0));
  for_each(documents, n_threads, [&](Index document, Scratch& /*scratch*/) {
    std::vector<std::int32_t> tokens;
    documents.append_tokens(document, tokens);
    std::vector<double> mix(masses_.begin(), masses_.end());
    std::vector<double> joint(n_topics);
    double total = sum_of(mix);
    LogProduct probability;
    for (const std::int32_t word : tokens) {
      for (Index k = 0; k < n_topics; ++k) joint[k] = mix[k] * by_word_[word * n_topics + k];
      const double sum = sum_of(joint);
      probability.multiply(sum / total);
      total = absorb(joint, sum, total, mix);
    }
    result[document] = probability.log();
  });
  return result;
}

}  // namespace dimmix
