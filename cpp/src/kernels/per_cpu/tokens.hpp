// Collapsed Gibbs sampling of the topics of one document's tokens.
#pragma once

#include "vector.hpp"

namespace dimmix::kernels {
namespace {

template <bool Listed>
DIMMIX_INLINE Floats counts_on_offer(const TokenDraw& draw, const std::int32_t* row, Size first) {
  Ints counts;
  if constexpr (Listed) {
#pragma GCC unroll 16
    for (Size lane = 0; lane < kLanes<float>; ++lane)
      counts[lane] = row[draw.offered[first + lane]];
  } else {
    counts = load(row + first);
  }
  return __builtin_convertvector(counts, Floats);
}

/// The place at which the running sum passes `level`, given each lane's running sums.
DIMMIX_INLINE Size place_at(float level, const float* running, Size width) {
  constexpr Size kWide = kLanes<float>;
  float below[kWide];
  Size lane = -1;
  float sum = 0;
#pragma GCC unroll 16
  for (Size at = 0; at < kWide; ++at) {
    below[at] = sum;
    lane += sum <= level;
    sum += running[width - kWide + at];
  }
  level -= below[lane];
  Size place = lane;
  for (Size at = lane; at < width - kWide; at += kWide) place += running[at] <= level ? kWide : 0;
  return place;
}

/// Writes a whole vector, since loading one soon after a narrower store would stall.
DIMMIX_INLINE void set_lane(float* values, Size place, float value) {
  const auto lane = static_cast<std::int32_t>(place & (kLanes<float> - 1));
  store(lane_numbers() == lane ? splat(value) : load(values + place - lane), values + place - lane);
}

// Most tokens keep their topic. That case needs only the weights' sum and writes nothing, so the
// processor can overlap it with the next token.
// `Vectors` is the width in vectors, or 0 for any.
template <bool Listed, Size Vectors>
[[gnu::noinline]] Size draw_tokens_among(const TokenDraw& given) {
  const TokenDraw draw = given;  // A copy, which the stores below cannot alias.
  constexpr Size kWide = kLanes<float>;
  constexpr Size kAhead = 3;
  const Size width = (Vectors > 0 ? Vectors : (draw.n_offered + kWide - 1) / kWide) * kWide;
  float* factors = draw.scratch;
  float* running = draw.scratch + width;
  const auto factor = [&](Size topic, std::int32_t less) {
    return (static_cast<float>(draw.in_document[topic] - less) + draw.masses[topic]) /
           (static_cast<float>(draw.totals[topic] - less) + draw.all_smoothing);
  };
  for (Size at = 0; at < draw.n_offered; ++at)
    factors[at] = factor(Listed ? draw.offered[at] : at, 0);
  for (Size at = draw.n_offered; at < width; ++at) factors[at] = 0;

  for (Size token = 0; token < draw.n_tokens; ++token) {
    std::int32_t* row = draw.counts + draw.words[token] * draw.stride;
    const std::int32_t* ahead =
        draw.counts +
        draw.words[token + kAhead < draw.n_tokens ? token + kAhead : token] * draw.stride;
    const std::int32_t old = draw.labels[token];
    const std::int32_t old_place = Listed ? draw.places[old] : old;
    Floats sums = {};
    Ints places = lane_numbers();
#pragma GCC unroll 8
    for (Size at = 0; at < width; at += kWide, places += std::int32_t{kWide}) {
      if constexpr (!Listed) __builtin_prefetch(ahead + at);
      const Floats others = places == old_place ? Floats{} : load(factors + at);
      sums += (counts_on_offer<Listed>(draw, row, at) + draw.smoothing) * others;
      store(sums, running + at);
    }
    const float without = factor(old, 1);
    const float settled =
        draw.new_weight + without * (static_cast<float>(row[old] - 1) + draw.smoothing);
    const float elsewhere = fold<float>(sums, [](auto a, auto b) { return a + b; });
    const float level = draw.uniforms[token] * (settled + elsewhere);
    if (level < draw.new_weight) return token;
    if (level <= settled) continue;

    const Size place = place_at(level - settled, running, width);
    if (place == old_place || factors[place] == 0) continue;  // Only by rounding.
    const auto topic = static_cast<std::int32_t>(Listed ? draw.offered[place] : place);
    set_lane(factors, old_place, without);
    set_lane(factors, place, factor(topic, -1));
    draw.labels[token] = topic;
    --draw.reaching[--row[old]];
    ++draw.reaching[row[topic]++];
    --draw.totals[old];
    ++draw.totals[topic];
    --draw.in_document[old];
    ++draw.in_document[topic];
  }
  return draw.n_tokens;
}

template <Size Vectors>
Size draw_tokens_within(const TokenDraw& draw) {
  if constexpr (Vectors > 8) {
    return draw_tokens_among<false, 0>(draw);
  } else {
    return draw.n_offered <= Vectors * kLanes<float> ? draw_tokens_among<false, Vectors>(draw)
                                                     : draw_tokens_within<Vectors + 1>(draw);
  }
}

Size draw_tokens(const TokenDraw& draw) {
  return draw.offered != nullptr ? draw_tokens_among<true, 0>(draw) : draw_tokens_within<1>(draw);
}

}  // namespace
}  // namespace dimmix::kernels
