#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace dimmix {

/// Blackman and Vigna's xoshiro256++. Each (seed, stream) pair names its own sequence.
class Generator {
 public:
  using State = std::array<std::uint64_t, 4>;

  explicit Generator(std::uint64_t seed = 0, std::uint64_t stream = 0) {
    std::uint64_t counter = scramble(scramble(seed + kGoldenGap) + stream);
    for (auto& word : state_) word = scramble(counter += kGoldenGap);
  }

  std::uint64_t operator()() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// For what is drawn only to be reported, so that looking does not change this one's course.
  [[nodiscard]] Generator aside(std::uint64_t stream) const { return Generator(state_[0], stream); }

  State& state() { return state_; }

 private:
  static constexpr std::uint64_t kGoldenGap = 0x9e3779b97f4a7c15;

  // The SplitMix64 finaliser.
  static std::uint64_t scramble(std::uint64_t word) {
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
  }

  State state_{};
};

}  // namespace dimmix
