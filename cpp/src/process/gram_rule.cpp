#include "process/gram_rule.hpp"

#include <algorithm>
#include <cmath>

namespace dimmix {
namespace {

// Gram's monic polynomials satisfy p[k + 1] = x p[k] - coupling[k] p[k - 1].
using Couplings = std::array<double, GramRule::kNodes>;

// Sturm's count, for the polynomial whose roots are the nodes.
int roots_below(const Couplings& couplings, double x) {
  int above = 0;
  double quotient = 1;
  for (const double coupling : couplings) {
    quotient = x - coupling / quotient;
    above += quotient < 0;
  }
  return GramRule::kNodes - above;
}

double christoffel_weight(const Couplings& couplings, double x) {
  double previous = 0;
  double current = 1;
  double norm = 1;
  double sum = 1;
  for (int k = 1; k < GramRule::kNodes; ++k) {
    const double next = x * current - couplings[k - 1] * previous;
    previous = current;
    current = next;
    norm *= couplings[k];
    sum += current * current / norm;
  }
  return 1 / sum;
}

GramRule make_rule(double length) {
  Couplings couplings{};
  for (int k = 1; k < GramRule::kNodes; ++k) {
    couplings[k] = k * k * (1 - k * k / (length * length)) / (4 * k * k - 1);
  }
  GramRule rule{};
  for (int at = GramRule::kNodes / 2; at < GramRule::kNodes; ++at) {
    double root = 0.5;
    for (int bit = 2; bit < 56; ++bit) {
      root += std::ldexp(roots_below(couplings, root) > at ? -1.0 : 1.0, -bit);
    }
    const int mirror = GramRule::kNodes - 1 - at;
    rule.node[at] = root;
    rule.node[mirror] = -root;
    rule.weight[at] = rule.weight[mirror] = christoffel_weight(couplings, root);
  }
  return rule;
}

}  // namespace

const GramRule& gram_rule(double length) {
  // From 2³¹ on, the rule is Gauss and Legendre's to double precision.
  constexpr int kRules = 27;
  static const auto rules = [] {
    std::array<GramRule, kRules> made{};
    for (int at = 0; at < kRules; ++at) made[at] = make_rule(std::ldexp(GramRule::kShortest, at));
    return made;
  }();
  return rules[std::min(std::ilogb(length / GramRule::kShortest), kRules - 1)];
}

}  // namespace dimmix
