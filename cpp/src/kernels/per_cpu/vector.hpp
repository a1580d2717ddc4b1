// The widest vectors of the instruction set that this file is being compiled for.
//
// All of per_cpu/ has internal linkage and calls no library function, so the linker has nothing to
// merge between the builds.
#pragma once

#include "dimmix/kernels/kernels.hpp"

namespace dimmix::kernels {
namespace {

#if defined(__AVX512F__)
constexpr Size kVectorBytes = 64;
constexpr Size kRegisters = 32;
#elif defined(__AVX2__)
constexpr Size kVectorBytes = 32;
constexpr Size kRegisters = 16;
#else
constexpr Size kVectorBytes = 16;
constexpr Size kRegisters = 16;
#endif

template <class Item, Size Bytes>
struct VectorOf {
  using Type [[gnu::vector_size(Bytes)]] = Item;
};
template <class Item>
using Vector = typename VectorOf<Item, kVectorBytes>::Type;
template <class Item>
constexpr Size kLanes = kVectorBytes / sizeof(Item);
/// As many `Item` as there are `Like` in a vector.
template <class Item, class Like>
using Matching = typename VectorOf<Item, kLanes<Like> * sizeof(Item)>::Type;

using Floats = Vector<float>;
using Doubles = Vector<double>;
using Ints = Vector<std::int32_t>;
using Words = Vector<std::uint32_t>;

#define DIMMIX_INLINE [[gnu::always_inline]] inline

template <class Lanes, class Item>
DIMMIX_INLINE Lanes load_as(const Item* source) {
  Lanes lanes;
  __builtin_memcpy(&lanes, source, sizeof lanes);
  return lanes;
}

template <class Item>
DIMMIX_INLINE Vector<Item> load(const Item* source) {
  return load_as<Vector<Item>>(source);
}

template <class Lanes, class Item>
DIMMIX_INLINE void store(Lanes lanes, Item* target) {
  __builtin_memcpy(target, &lanes, sizeof lanes);
}

template <class Item>
DIMMIX_INLINE Vector<Item> splat(Item value) {
  return value - Vector<Item>{};
}

template <class Lanes>
DIMMIX_INLINE Lanes larger(Lanes a, Lanes b) {
  return a > b ? a : b;
}

template <class Lanes>
DIMMIX_INLINE Lanes smaller(Lanes a, Lanes b) {
  return a < b ? a : b;
}

/// Combines the lanes pairwise, which takes far less time than one after another.
template <class Item, Size Bytes = kVectorBytes, class Combine>
DIMMIX_INLINE Item fold(typename VectorOf<Item, Bytes>::Type lanes, Combine combine) {
  if constexpr (Bytes == 16) {
    return combine(combine(lanes[0], lanes[2]), combine(lanes[1], lanes[3]));
  } else {
    typename VectorOf<Item, Bytes / 2>::Type halves[2];
    __builtin_memcpy(halves, &lanes, Bytes);
    return fold<Item, Bytes / 2>(combine(halves[0], halves[1]), combine);
  }
}

DIMMIX_INLINE Ints lane_numbers() {
  static constexpr std::int32_t kNumbers[kGroup] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                    8, 9, 10, 11, 12, 13, 14, 15};
  return load(kNumbers);
}

/// eˣ for x <= 80, to 2e-7, exactly 1 at 0. Below -80 it stays at e⁻⁸⁰, clear of subnormals.
DIMMIX_INLINE Floats exp(Floats x) {
  constexpr float kLogTwoOfE = 1.44269504F;
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  x = larger(x, splat(-80.0F));
  const Floats rounded = x * kLogTwoOfE + kRounder;
  const Floats f = x * kLogTwoOfE - (rounded - kRounder);
  // The minimax polynomial for 2^f on [-1/2, 1/2].
  const Floats power =
      1.0F +
      f * (0.693146978F +
           f * (0.240222421F + f * (0.0555073374F + f * (0.00967151265F + f * 0.00132647271F))));
  return __builtin_bit_cast(
      Floats, __builtin_bit_cast(Words, power) + (__builtin_bit_cast(Words, rounded) << 23));
}

template <class Real>
struct Encoding;
template <>
struct Encoding<float> {
  using Bits = std::int32_t;
  static constexpr int kFractionBits = 23;
};
template <>
struct Encoding<double> {
  using Bits = std::int64_t;
  static constexpr int kFractionBits = 52;
};

/// Scales positive `x` by a power of 2 into [√½, √2), and returns that power's exponent.
template <class Real>
DIMMIX_INLINE auto take_exponent(Vector<Real>& x) {
  using Bits = typename Encoding<Real>::Bits;
  constexpr int kShift = Encoding<Real>::kFractionBits;
  const auto bits = __builtin_bit_cast(Vector<Bits>, x);
  const auto exponent = (bits - __builtin_bit_cast(Bits, Real(0.70710678))) >> kShift;
  x = __builtin_bit_cast(Vector<Real>, bits - (exponent << kShift));
  return __builtin_convertvector(exponent, Matching<std::int32_t, Real>);
}

/// log x for positive x. The error is relative, near 1 too: 2e-7 in float and 1e-11 in double.
template <class Real>
DIMMIX_INLINE Vector<Real> log(Vector<Real> x) {
  const auto exponent = __builtin_convertvector(take_exponent<Real>(x), Vector<Real>);
  // log x = 2 atanh(s), by its series.
  const Vector<Real> s = (x - Real(1)) / (x + Real(1));
  const Vector<Real> square = s * s;
  constexpr int kLastPower = sizeof(Real) == 4 ? 9 : 13;
  Vector<Real> series = splat(Real(2) / kLastPower);
#pragma GCC unroll 8
  for (int power = kLastPower - 2; power > 0; power -= 2)
    series = series * square + Real(2) / power;
  return s * series + exponent * Real(0.6931471805599453);
}

}  // namespace
}  // namespace dimmix::kernels
