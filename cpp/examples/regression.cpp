// A family of our own: how many straight lines do the points "x y" in a file lie along?
#include <cstdio>
#include <dimmix/dimmix.hpp>
#include <fstream>
#include <iterator>

using namespace dimmix;

/// y ~ N(a + b x, v), with v ~ InverseGamma(2, 0.1) and a, b ~ N(0, 100 v). That prior suits data
/// of about unit size.
class Line final : public TableFamily<Line> {
  enum Statistic { kN, kX, kY, kXX, kXY, kYY, kStatistics };
  enum Parameter { kA, kB, kV, kParameters };

 public:
  explicit Line(DataView points) : TableFamily(points, kStatistics, kParameters) {}

  void add_row(ConstValues row, Values s) const {
    const double x = row[0], y = row[1];
    s[kX] += x;
    s[kY] += y;
    s[kXX] += x * x;
    s[kXY] += x * y;
    s[kYY] += y * y;
  }

  double log_row_density(ConstValues row, ConstValues p) const {
    return log_normal(row[1], p[kA] + p[kB] * row[0], p[kV]);
  }

  double log_likelihood(ConstValues s, ConstValues p) const override {
    const double a = p[kA], b = p[kB];
    const double squares =
        s[kYY] + a * (a * s[kN] - 2 * s[kY]) + b * (b * s[kXX] - 2 * s[kXY]) + 2 * a * b * s[kX];
    return -0.5 * (s[kN] * (kLogTwoPi + std::log(p[kV])) + squares / p[kV]);
  }

  void propose(ConstValues s, Values p, Generator& rng) const override {
    const Update u(s);
    p[kV] = u.scale / gamma_variate(rng, u.shape);
    p[kB] = u.b + std::sqrt(p[kV] / u.xx) * normal(rng);
    p[kA] = u.y - u.x * p[kB] + std::sqrt(p[kV] / u.n) * normal(rng);
  }

  double log_proposal(ConstValues s, ConstValues p) const override {
    const Update u(s);
    const double v = p[kV];
    return u.shape * std::log(u.scale / v) - u.scale / v - std::log(v) - log_gamma(u.shape) +
           log_normal(p[kB], u.b, v / u.xx) + log_normal(p[kA], u.y - u.x * p[kB], v / u.n);
  }

 private:
  /// The conjugate posterior, as v, then b given v, then a given both.
  struct Update {
    explicit Update(ConstValues s)
        : n(s[kN] + 0.01),
          x(s[kX] / n),
          y(s[kY] / n),
          xx(s[kXX] + 0.01 - n * x * x),
          b((s[kXY] - n * x * y) / xx),
          shape(2 + s[kN] / 2),
          scale(0.1 + (s[kYY] - n * y * y - xx * b * b) / 2) {}
    double n, x, y, xx, b, shape, scale;
  };

  static double log_normal(double value, double mean, double variance) {
    return -0.5 * (kLogTwoPi + std::log(variance) + (value - mean) * (value - mean) / variance);
  }
};

int main(int argc, char** argv) try {
  std::ifstream file(argc == 2 ? argv[1] : "");
  const std::vector<double> points(std::istream_iterator<double>(file), {});
  require(file.eof(), "give the name of a file with two numbers on each line");

  const Mixture model(mfm(), std::make_unique<Line>(table(points, 2)));
  const Posterior posterior = fit(model, {.n_draws = 5000});
  const std::vector<double> pmf = posterior.pmf("n_clusters");
  for (std::size_t t = 1; t < pmf.size(); ++t) std::printf("P(%zu lines) = %.3f\n", t, pmf[t]);
  for (const auto& line : estimate_clusters(model, posterior).parameters) {
    std::printf("y = %.1f + %.1f x\n", line[0], line[1]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
