#include "dimmix/random/variates.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"

namespace dimmix {
namespace {

// A larger count is first reduced by drawing an order statistic, which is exact at any size.
constexpr double kFew = 16;

// Marsaglia and Tsang's ziggurat: 256 strips of equal area under exp(-x²/2).
struct Ziggurat {
  static constexpr int kStrips = 256;
  static constexpr double kTailStart = 3.6541528853610088;
  static constexpr double kStripArea = 0.004928673233974655;
  std::array<double, kStrips + 1> edge{};
  std::array<double, kStrips + 1> height{};

  Ziggurat() {
    edge[1] = kTailStart;
    height[1] = std::exp(-0.5 * kTailStart * kTailStart);
    edge[0] = kStripArea / height[1];
    for (int strip = 2; strip < kStrips; ++strip) {
      height[strip] = height[strip - 1] + kStripArea / edge[strip - 1];
      edge[strip] = std::sqrt(-2 * std::log(height[strip]));
    }
    height[kStrips] = 1;
  }
};

// Exponential with the given rate, of either sign, cut to [0, width].
double truncated_exponential(Generator& rng, double rate, double width) {
  if (rate < 0) return width - truncated_exponential(rng, -rate, width);
  if (rate * width < 1e-300) return width * uniform(rng);
  return -std::log1p(uniform(rng) * std::expm1(-rate * width)) / rate;
}

// Robert's (1995) exponential envelope, for 0 <= lower < upper.
double normal_tail(Generator& rng, double lower, double upper) {
  const double rate = std::min(0.5 * (lower + std::hypot(lower, 2.0)), upper);
  while (true) {
    const double point = lower + truncated_exponential(rng, rate, upper - lower);
    if (2 * exponential(rng) > (point - rate) * (point - rate)) return point;
  }
}

}  // namespace

double normal(Generator& rng) {
  static const Ziggurat ziggurat;
  while (true) {
    const std::uint64_t bits = rng();
    const auto strip = bits % Ziggurat::kStrips;
    const double signed_unit = static_cast<double>(static_cast<std::int64_t>(bits) >> 11) * 0x1p-52;
    const double point = signed_unit * ziggurat.edge[strip];
    if (std::abs(point) < ziggurat.edge[strip + 1]) return point;
    if (strip == 0) return std::copysign(normal_tail(rng, Ziggurat::kTailStart, kInfinity), point);
    const double height =
        std::lerp(ziggurat.height[strip], ziggurat.height[strip + 1], uniform(rng));
    if (height < std::exp(-0.5 * point * point)) return point;
  }
}

double truncated_normal(Generator& rng, double lower, double upper) {
  if (!(lower < upper)) return lower;
  if (lower + upper < 0) return -truncated_normal(rng, -upper, -lower);
  const double nearest = std::max(lower, 0.0);
  if ((upper - nearest) * (upper + nearest) < 3) {
    while (true) {
      const double point = lower + (upper - lower) * uniform(rng);
      const double drop = 0.5 * (point - nearest) * (point + nearest);
      const double level = uniform(rng);
      if (level < 1 - drop || level < std::exp(-drop)) return point;
    }
  }
  if (lower >= 0) return normal_tail(rng, lower, upper);
  while (true) {
    const double point = normal(rng);
    if (point > lower && point < upper) return point;
  }
}

double gamma_variate(Generator& rng, double shape) {
  if (shape < 1) return std::exp(log_gamma_variate(rng, shape));
  require(std::isfinite(shape), "a gamma variate needs a finite shape; got ", shape);
  // Marsaglia and Tsang (2000).
  const double centre = shape - 1.0 / 3;
  const double step = 1 / std::sqrt(9 * centre);
  while (true) {
    const double z = normal(rng);
    const double root = 1 + step * z;
    if (root <= 0) continue;
    const double cube = root * root * root;
    const double level = uniform(rng);
    if (level < 1 - 0.0331 * z * z * z * z ||
        std::log(level) < 0.5 * z * z + centre * (1 - cube + std::log(cube))) {
      return centre * cube;
    }
  }
}

double log_gamma_variate(Generator& rng, double shape) {
  if (shape < 1) {
    const double boosted = std::log(gamma_variate(rng, shape + 1));
    return boosted - exponential(rng) / shape;
  }
  return std::log(gamma_variate(rng, shape));
}

double truncated_gamma(Generator& rng, double shape, double rate, double lower, double upper) {
  require(rate > 0 && rate < kInfinity, "a gamma variate needs a positive, finite rate; got ",
          rate);
  for (int attempt = 0; attempt < 4; ++attempt) {
    const double value = gamma_variate(rng, shape) / rate;
    if (value > lower && value < upper) return value;
  }
  // The density of y = log x is concave, so its tangents are envelopes. Take the two where it has
  // fallen by about 1/2 from its highest point in the interval, joined at that point.
  const double log_lower = std::log(lower);
  const double log_upper = std::log(upper);
  const double top = std::clamp(std::log(shape / rate), log_lower, log_upper);
  const double curvature = rate * std::exp(top);
  const double reach = 1 / (std::abs(shape - curvature) + std::sqrt(curvature));
  const auto log_density = [&](double step) { return shape * step - curvature * std::expm1(step); };
  struct Side {
    double sign, width, decay, intercept, mass;
  };
  const auto side = [&](double sign, double width, double touch) {
    if (width <= 0) return Side{sign, 0, 1, 0, 0};
    touch = std::min(touch, width);
    const double decay = std::max(sign * (curvature * std::exp(sign * touch) - shape), 1e-300);
    const double intercept = log_density(sign * touch) + decay * touch;
    return Side{sign, width, decay, intercept,
                -std::exp(intercept) * std::expm1(-decay * width) / decay};
  };
  const Side left = side(-1, top - log_lower, reach);
  const Side right = side(1, log_upper - top, std::log1p(reach));
  while (true) {
    const Side& chosen = uniform(rng) * (left.mass + right.mass) < left.mass ? left : right;
    const double step = truncated_exponential(rng, chosen.decay, chosen.width);
    if (accept(rng, log_density(chosen.sign * step) - chosen.intercept + chosen.decay * step)) {
      return std::clamp(std::exp(top + chosen.sign * step), lower, upper);
    }
  }
}

std::pair<double, double> log_beta_variate(Generator& rng, double a, double b) {
  const double first = log_gamma_variate(rng, a);
  const double second = log_gamma_variate(rng, b);
  const double total = log_add(first, second);
  return {first - total, second - total};
}

double binomial_variate(Generator& rng, double trials, double chance) {
  double count = 0;
  while (trials > kFew) {
    const double rank = std::floor(trials / 2);
    const double below = gamma_variate(rng, rank);
    const double middle = below / (below + gamma_variate(rng, trials + 1 - rank));
    if (middle < chance) {
      count += rank;
      trials -= rank;
      chance = (chance - middle) / (1 - middle);
    } else {
      trials = rank - 1;
      chance /= middle;
    }
  }
  for (int trial = 0; trial < trials; ++trial) count += uniform(rng) < chance;
  return count;
}

double poisson_variate(Generator& rng, double mean) {
  double count = 0;
  while (mean > kFew) {
    const double rank = std::floor(0.875 * mean);
    const double arrival = gamma_variate(rng, rank);
    if (arrival > mean) return count + binomial_variate(rng, rank - 1, mean / arrival);
    count += rank;
    mean -= arrival;
  }
  const double level = std::exp(-mean);
  double product = uniform(rng);
  for (; product > level; ++count) product *= uniform(rng);
  return count;
}

Index categorical(Generator& rng, ConstValues weights) {
  const double level = uniform(rng) * std::accumulate(weights.begin(), weights.end(), 0.0);
  Index chosen = 0;
  double below = 0;
  for (const double weight : weights.first(weights.size() - 1)) {
    below += weight;
    chosen += below < level;
  }
  return chosen;
}

Index categorical_from_logs(Generator& rng, Values log_weights) {
  const double top = *std::ranges::max_element(log_weights);
  for (double& weight : log_weights) weight = std::exp(weight - top);
  return categorical(rng, log_weights);
}

}  // namespace dimmix
