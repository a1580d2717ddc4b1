// Kernels on the scores of a mixture's components, whatever their family.
#pragma once

#include "vector.hpp"

namespace dimmix::kernels {
namespace {

constexpr Size kFloats = kLanes<float>;

/// Threefry-2x32 with 13 rounds (Salmon and others, 2011).
DIMMIX_INLINE void threefry(std::uint64_t key, Words& a, Words& b) {
  constexpr int kTurns[8] = {13, 15, 26, 6, 17, 29, 16, 24};
  const auto low = static_cast<std::uint32_t>(key);
  const auto high = static_cast<std::uint32_t>(key >> 32);
  const std::uint32_t schedule[3] = {low, high, low ^ high ^ 0x1bd11bda};
  a += low;
  b += high;
#pragma GCC unroll 13
  for (std::uint32_t round = 0; round < 13; ++round) {
    const int turn = kTurns[round % 8];
    a += b;
    b = ((b << turn) | (b >> (32 - turn))) ^ a;
    if (round % 4 == 3) {
      const std::uint32_t injection = round / 4 + 1;
      a += schedule[injection % 3];
      b += schedule[(injection + 1) % 3] + injection;
    }
  }
}

DIMMIX_INLINE Floats to_unit(Words bits) {
  // Converting all 31 bits, not just 24, resolves small probabilities.
  return __builtin_convertvector(__builtin_bit_cast(Ints, bits >> 1), Floats) * 0x1p-31F + 0x1p-32F;
}

void uniforms(std::uint64_t key, Size first, Size count, float* out) {
  for (Size pair = 0; pair < count; pair += 2 * kGroup) {
    for (Size at = pair; at < pair + kGroup; at += kFloats) {
      Words a = __builtin_bit_cast(Words, lane_numbers()) + static_cast<std::uint32_t>(first + at);
      Words b = {};
      threefry(key, a, b);
      store(to_unit(a), out + at);
      store(to_unit(b), out + at + kGroup);
    }
  }
}

DIMMIX_INLINE Floats score(const Scores& scores, Size component, Size row) {
  return load(scores.values + component * scores.stride + row);
}

DIMMIX_INLINE Floats top_score(const Scores& scores, Size row) {
  Floats top = score(scores, 0, row);
  for (Size c = 1; c < scores.n_components; ++c) top = larger(top, score(scores, c, row));
  return top;
}

template <Size Width>
DIMMIX_INLINE void draw_strip(const Scores& scores, Size row, const float* uniforms,
                              const std::int32_t* names, float* cumulative, std::int32_t* labels) {
  Floats top[Width];
  Floats level[Width] = {};
  for (Size v = 0; v < Width; ++v) top[v] = score(scores, 0, row + v * kFloats);
  for (Size c = 1; c < scores.n_components; ++c) {
    for (Size v = 0; v < Width; ++v) top[v] = larger(top[v], score(scores, c, row + v * kFloats));
  }
  for (Size c = 0; c < scores.n_components; ++c) {
    for (Size v = 0; v < Width; ++v) {
      level[v] += exp(score(scores, c, row + v * kFloats) - top[v]);
      store(level[v], cumulative + (c * Width + v) * kFloats);
    }
  }
  Ints label[Width];
  for (Size v = 0; v < Width; ++v) {
    level[v] *= load(uniforms + row + v * kFloats);
    label[v] = splat(names[0]);
  }
  for (Size c = 1; c < scores.n_components; ++c) {
    for (Size v = 0; v < Width; ++v) {
      const Floats below = load(cumulative + ((c - 1) * Width + v) * kFloats);
      label[v] = below < level[v] ? splat(names[c]) : label[v];
    }
  }
  for (Size v = 0; v < Width; ++v) store(label[v], labels + row + v * kFloats);
}

void draw_labels(const Scores& given, const float* uniforms, const std::int32_t* names,
                 float* scratch, std::int32_t* labels) {
  const Scores scores = given;  // A copy, which the stores below cannot alias.
  Size row = 0;
  for (; row + kFloats < scores.n_rows; row += 2 * kFloats) {
    draw_strip<2>(scores, row, uniforms, names, scratch, labels);
  }
  if (row < scores.n_rows) draw_strip<1>(scores, row, uniforms, names, scratch, labels);
}

Size differences(const std::int32_t* before, const std::int32_t* after, Size count,
                 std::int32_t* positions) {
  Size found = 0;
  for (Size first = 0; first < count; first += kGroup) {
    Ints flags = {};
    for (Size lane = 0; lane < kGroup; lane += kFloats) {
      const Ints numbers = lane_numbers() + static_cast<std::int32_t>(lane);
      flags |= (load(before + first + lane) != load(after + first + lane)) & (1 << numbers);
    }
    unsigned differing = fold<std::int32_t>(flags, [](auto a, auto b) { return a | b; });
    if (count - first < kGroup) differing &= (1U << (count - first)) - 1;
    for (; differing != 0; differing &= differing - 1) {
      positions[found++] = static_cast<std::int32_t>(first + __builtin_ctz(differing));
    }
  }
  return found;
}

void log_sum(const Scores& given, float* out) {
  const Scores scores = given;
  for (Size row = 0; row < scores.n_rows; row += kFloats) {
    const Floats top = top_score(scores, row);
    Floats sum = {};
    for (Size c = 0; c < scores.n_components; ++c) sum += exp(score(scores, c, row) - top);
    store(top + log<float>(sum), out + row);
  }
}

Change density_change(const Scores& given, Size n_removed, const float* log_mixture,
                      float* factors) {
  constexpr float kHighest = 32;
  constexpr float kLowest = 1 / kHighest;
  constexpr float kLogHighest = 60;
  constexpr Size kRun = 16;  // So many factors cannot overflow.
  const Scores scores = given;
  Floats product = splat(1.0F);
  Ints exponent = {};
  Floats lowest = product;
  Floats highest = product;
  for (Size row = 0; row < scores.n_rows; row += kFloats) {
    const Floats reference = load(log_mixture + row);
    Floats change = {};
    for (Size c = 0; c < n_removed; ++c) change -= exp(score(scores, c, row) - reference);
    for (Size c = n_removed; c < scores.n_components; ++c) {
      change += exp(smaller(score(scores, c, row) - reference, splat(kLogHighest)));
    }
    const Ints real = lane_numbers() < static_cast<std::int32_t>(scores.n_rows - row);
    const Floats factor = real ? 1.0F + change : splat(1.0F);
    store(factor, factors + row);
    lowest = smaller(lowest, factor);
    highest = larger(highest, factor);
    product *= smaller(larger(factor, splat(kLowest)), splat(kHighest));
    if (row % (kRun * kFloats) == 0) exponent += take_exponent<float>(product);
  }
  exponent += take_exponent<float>(product);
  const Ints outside = ((lowest < kLowest) & 1) | ((highest > kHighest) & 2);
  const std::int32_t flags = fold<std::int32_t>(outside, [](auto a, auto b) { return a | b; });
  const std::int32_t exponents = fold<std::int32_t>(exponent, [](auto a, auto b) { return a + b; });
  const float fraction = fold<float>(product, [](auto a, auto b) { return a * b; });
  return {exponents * 0.6931471805599453 + log<float>(splat(fraction))[0], (flags & 1) != 0,
          (flags & 2) != 0};
}

void add_logs(const float* factors, Size count, float* logs) {
  for (Size row = 0; row < count; row += kFloats) {
    store(load(logs + row) + log<float>(load(factors + row)), logs + row);
  }
}

}  // namespace
}  // namespace dimmix::kernels
