#include "franchise/greedy.hpp"

#include <algorithm>
#include <numeric>

#include "dimmix/franchise/words.hpp"
#include "dimmix/random/variates.hpp"
#include "franchise/division.hpp"

namespace dimmix {
namespace {

// In logs, for each token at stake. The other topics' tokens have adapted to the topics as they
// are, so a ratio that holds those fixed overrates any division. A split must gain more than the
// first of these, and a division that gains less than the second is judged again without labels.
constexpr double kLeastSplitGain = 0.004;
constexpr double kClearGain = 0.2;
// Without labels, a topic is needless if the documents lose less than this.
constexpr double kSlightLoss = 0.015;
constexpr Label kNobody = -1;

const WordEmissions& words_of(const FranchiseState& state) {
  return dynamic_cast<const WordEmissions&>(*state.emissions);
}

// The log ratio of divided to undivided, for the sides as they are.
double gain_of(FranchiseState& state, Division& division) {
  shuffle(state.rng, std::span(division.members));
  std::array<Row, 2> anchors{};
  for (const Label side : {0, 1}) {
    const auto found = std::ranges::find(division.members, side, &Division::Member::side);
    if (found == division.members.end()) return std::nan("");
    anchors[side] = found->item;
  }
  return division.weigh(anchors, false);
}

// Gibbs sampling of the tokens between the two sides, from nothing.
void divide(FranchiseState& state, Division& division) {
  constexpr Index kScans = 8;
  const WordEmissions& emissions = words_of(state);
  const Corpus& corpus = emissions.corpus();
  using Pair = std::array<std::int32_t, 2>;
  std::vector<Pair> by_word(corpus.n_words);
  std::vector<Pair> by_party(division.parties.size());
  Pair totals{};
  const auto count = [&](const Division::Member& member, std::int32_t change) {
    by_word[corpus.words[member.item]][member.side] += change;
    by_party[member.party][member.side] += change;
    totals[member.side] += change;
  };
  const double smoothing = emissions.smoothing();
  const double all_smoothing = smoothing * corpus.n_words;
  const double mass = state.group_law.concentration() * division.parties[0].share / 2;
  shuffle(state.rng, std::span(division.members));
  for (Index scan = 0; scan < kScans; ++scan) {
    for (Division::Member& member : division.members) {
      if (scan > 0) count(member, -1);
      const Pair& word = by_word[corpus.words[member.item]];
      const Pair& party = by_party[member.party];
      const double first = (word[0] + smoothing) * (party[0] + mass) * (totals[1] + all_smoothing);
      const double second = (word[1] + smoothing) * (party[1] + mass) * (totals[0] + all_smoothing);
      member.side = uniform(state.rng) * (first + second) > first;
      count(member, 1);
    }
  }
  state.work += 8.0 * kScans * static_cast<double>(division.members.size());
}

// The other topic whose words are most like these tokens'.
Label most_alike(FranchiseState& state, Label topic, const Division& own) {
  constexpr Index kSample = 128;
  const WordEmissions& emissions = words_of(state);
  std::vector<double> affinities(state.dishes.back() + 1);
  const Index count = std::min(kSample, std::ssize(own.members));
  for (Index step = 0; step < count; ++step) {
    const Row item = own.members[uniform_index(state.rng, std::ssize(own.members))].item;
    const std::int32_t* row = emissions.counts_of(emissions.corpus().words[item]);
    const float scale = 1 / static_cast<float>(row[topic]);
    for (Index other = 0; other < std::ssize(affinities); ++other) {
      affinities[other] += std::sqrt(static_cast<float>(row[other]) * scale);
    }
  }
  state.work += static_cast<double>(count * std::ssize(affinities));
  return *std::ranges::max_element(state.dishes, {}, [&](Label other) {
    return other == topic ? -1 : affinities[other] / std::sqrt(emissions.totals()[other]);
  });
}

/// Some documents that use a topic, and their probability with the labels summed out.
class Jury {
 public:
  Jury(FranchiseState& state, Label topic, Division& own) : state_(state), topic_(topic) {
    constexpr Index kMostTokens = 60'000;
    shuffle(state.rng, std::span(own.parties));
    for (const Division::Party& party : own.parties) {
      if (n_tokens_ >= kMostTokens) break;
      const Group& group = state.groups[party.group];
      spans_.emplace_back(group.first, std::min(group.size(), kMostTokens));
      n_tokens_ += spans_.back().second;
      const auto labels = std::span(state.labels).subspan(group.first, spans_.back().second);
      n_own_ += std::ranges::count(labels, topic);
    }
    as_now_ = log_probability(topic);
  }

  /// For each of the topic's tokens, if `heir` took them all or, with none, if the topic were gone.
  double loss(Label heir) { return (as_now_ - log_probability(heir)) / std::max<Index>(n_own_, 1); }

 private:
  // Each token is predicted from its document's expected mix, given the tokens before it.
  double log_probability(Label heir) {
    const WordEmissions& emissions = words_of(state_);
    const Index width = state_.dishes.back() + 1;
    std::vector<float> masses(width);
    std::vector<float> scales(width);
    std::vector<double> totals(emissions.totals().begin(), emissions.totals().end());
    for (const Label dish : state_.dishes) {
      masses[dish] = static_cast<float>(state_.group_law.concentration() * state_.weights[dish]);
    }
    const bool merges = heir != topic_ && heir != kNobody;
    if (merges) {
      masses[heir] += masses[topic_];
      totals[heir] += totals[topic_];
    }
    const float all_mass =
        std::reduce(masses.begin(), masses.end()) - (merges ? masses[topic_] : 0);
    if (heir != topic_) masses[topic_] = 0;
    const float lift = all_mass / std::reduce(masses.begin(), masses.end());
    const auto smoothing = static_cast<float>(emissions.smoothing());
    for (Index k = 0; k < width; ++k) {
      masses[k] *= lift;
      scales[k] = static_cast<float>(1 / (totals[k] + smoothing * emissions.corpus().n_words));
    }

    LogProduct probability;
    std::vector<float> mix;
    std::vector<float> joint(width);
    for (const auto& [first, length] : spans_) {
      mix = masses;
      for (const std::int32_t word : std::span(emissions.corpus().words).subspan(first, length)) {
        const std::int32_t* row = emissions.counts_of(word);
        for (Index k = 0; k < width; ++k) joint[k] = mix[k] * scales[k] * (row[k] + smoothing);
        if (merges) joint[heir] += mix[heir] * scales[heir] * row[topic_];
        const float sum = std::reduce(joint.begin(), joint.end());
        probability.multiply(sum);
        const float inverse = 1 / sum;
        for (Index k = 0; k < width; ++k) mix[k] += joint[k] * inverse;
      }
    }
    state_.work += static_cast<double>(n_tokens_) * (10 + 0.3 * width);
    return probability.log();
  }

  FranchiseState& state_;
  Label topic_;
  std::vector<std::pair<Index, Index>> spans_;
  Index n_tokens_ = 0;
  Index n_own_ = 0;
  double as_now_ = 0;
};

// Each of the topic's tokens takes another topic, at a table of its own.
void share_out(FranchiseState& state, Label topic, const Division& own) {
  std::vector<Label> others = state.dishes;
  std::erase(others, topic);
  std::vector<double> chances(others.size());
  for (const Division::Member& member : own.members) {
    state.emissions->score({&member.item, 1}, topic, others, chances);
    for (std::size_t at = 0; at < others.size(); ++at) chances[at] *= state.weights[others[at]];
    state.move({&member.item, 1}, topic, others[categorical(state.rng, chances)]);
    state.groups[state.group_of(member.item)].tables.push_back({state.labels[member.item], 1});
  }
  for (const Division::Party& party : own.parties) {
    std::erase_if(state.groups[party.group].tables,
                  [&](Table table) { return table.dish == topic; });
  }
  state.count_tables();
}

}  // namespace

void split_if_better(FranchiseState& state, Label topic) {
  constexpr double kNoise = 4;
  Division division(state, {topic, topic});
  divide(state, division);
  const double least = kNoise + kLeastSplitGain * static_cast<double>(division.members.size());
  if (gain_of(state, division) > least) division.carry_out();
}

void remove_if_needless(FranchiseState& state, Label topic) {
  if (state.n_dishes() < 2) return;
  Division own(state, {topic, topic});
  const Label heir = most_alike(state, topic, own);
  Division pair(state, {heir, topic});
  const double gain = gain_of(state, pair);
  if (!(gain < kClearGain * static_cast<double>(pair.members.size()))) return;
  if (gain > 0) {
    Jury jury(state, topic, own);
    const double if_merged = jury.loss(heir);
    const double if_gone = jury.loss(kNobody);
    if (!(std::min(if_merged, if_gone) < kSlightLoss)) return;
    if (if_gone < if_merged) return share_out(state, topic, own);
  }
  pair.carry_out();
}

}  // namespace dimmix
