#pragma once

#include <array>

namespace dimmix {

/// Gauss quadrature for a sum over 0, ..., length - 1: exact for polynomials of degree 31.
struct GramRule {
  static constexpr int kNodes = 16;
  static constexpr int kShortest = 32;

  std::array<double, kNodes> node;    // in (-1, 1): at (length - 1) / 2 + node * length / 2
  std::array<double, kNodes> weight;  // these sum to 1
};

/// The rule for a length that is a power of two, and at least GramRule::kShortest.
const GramRule& gram_rule(double length);

}  // namespace dimmix
