// Every table of kernels that this processor runs, against scalar code and the portable table.
#include "dimmix/kernels/kernels.hpp"

#include <random>

#include "checks.hpp"
#include "dimmix/core/buffer.hpp"

namespace dimmix::kernels {
namespace {

std::vector<const Table*> tables() {
  std::vector<const Table*> all;
  for (const Table* const* table = available(); *table != nullptr; ++table) all.push_back(*table);
  return all;
}

class Kernels : public testing::TestWithParam<const Table*> {
 protected:
  template <class Real>
  std::vector<Real> normals(Size count, double deviation = 1) {
    std::vector<Real> values(count);
    for (Real& value : values) value = static_cast<Real>(deviation * normal_(random_));
    return values;
  }

  std::vector<float> uniforms(std::uint64_t key, Size first, Size count) const {
    std::vector<float> out(padded(count, 2 * kGroup));
    table.uniforms(key, first, count, out.data());
    out.resize(count);
    return out;
  }

  template <class Real, class Kernel>
  void check_gaussian(Kernel kernel, double tolerance);

  const Table& table = *GetParam();

 private:
  std::mt19937_64 random_{1};
  std::normal_distribution<double> normal_;
};

INSTANTIATE_TEST_SUITE_P(EveryTable, Kernels, testing::ValuesIn(tables()),
                         [](const auto& test) { return std::string(test.param->name); });

constexpr std::array<Size, 10> kWidths{1, 2, 3, 4, 5, 7, 8, 10, 19, 70};

Size map_size(Size d, bool diagonal) { return 2 + d + (diagonal ? d : d * (d + 1) / 2); }

template <class Real>
std::vector<double> squares_of_z(const Whitening<Real>& map, Size component, Size row) {
  const Size d = map.n_columns;
  const Real* shift = map.coefficients + component * map_size(d, map.diagonal) + 2;
  const Real* next = shift + d;
  std::vector<double> squares;
  for (Size i = 0; i < d; ++i) {
    double z = -shift[i];
    for (Size j = map.diagonal ? i : 0; j <= i; ++j) {
      z += double{*next++} * map.tile[(row / kGroup * d + j) * kGroup + row % kGroup];
    }
    squares.push_back(z * z);
  }
  return squares;
}

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

template <class Real, class Kernel>
void Kernels::check_gaussian(Kernel kernel, double tolerance) {
  for (const Size d : kWidths) {
    for (const bool diagonal : {false, true}) {
      for (const Size n : {1, 16, 47, 150}) {
        const auto tile = normals<Real>(padded(n) * d);
        const auto coefficients = normals<Real>(2 * map_size(d, diagonal));
        const Whitening<Real> map{tile.data(), n, d, diagonal, coefficients.data()};
        std::array<std::vector<float>, 2> scores;
        scores.fill(std::vector<float>(padded(n) + 1, 123));
        const std::array out{scores[0].data(), scores[1].data()};
        kernel(map, 2, out.data());
        for (Size c = 0; c < 2; ++c) {
          ASSERT_EQ(scores[c].back(), 123) << "it wrote past the padding";
          const Real* header = &coefficients[c * map_size(d, diagonal)];
          for (Size row = 0; row < n; ++row) {
            const double q = sum_of(squares_of_z(map, c, row));
            ASSERT_NEAR(scores[c][row], header[0] - (header[1] + q) / 2, tolerance * (4 + q)) << d;
          }
        }
      }
    }
  }
}

TEST_P(Kernels, GaussianDensities) {
  check_gaussian<float>(table.gaussian_single, 1e-6);
  check_gaussian<double>(table.gaussian_double, 1e-7);
}

TEST_P(Kernels, PredictiveDensities) {
  const std::array<std::int32_t, kGroup> labels{3, 0, 0, 3, 1, 3, 3, 2, 2, 3, 0, 0, 0, 1, 1, 3};
  for (const Size d : kWidths) {
    for (const bool diagonal : {false, true}) {
      for (const double power : {0.0, 2.5}) {
        const auto tile = normals<double>(kGroup * d);
        const auto coefficients = normals<double>(map_size(d, diagonal));
        const Whitening<double> map{tile.data(), kGroup, d, diagonal, coefficients.data()};
        const Profile stranger{0.3, 0.8, -power};
        const Profile member{-1, -1e-4, 2 * power};
        std::array<float, kGroup> out{};
        table.predictive(map, labels.data(), 3, stranger, member, out.data());
        for (Size row = 0; row < kGroup; ++row) {
          const Profile& profile = labels[row] == 3 ? member : stranger;
          std::vector<double> distances = squares_of_z(map, 0, row);
          if (!diagonal) distances = {sum_of(distances)};
          double expected = profile.constant;
          for (const double q : distances) {
            expected +=
                power == 0 ? profile.slope * q : profile.power * std::log1p(profile.slope * q);
          }
          ASSERT_NEAR(out[row], expected, 2e-7 * (1 + std::abs(expected))) << d;
        }
      }
    }
  }
}

TEST_P(Kernels, MomentsOfRowsFarFromTheOrigin) {
  constexpr double kFar = 1e6;
  for (const Size d : kWidths) {
    std::vector<double> values = normals<double>(100 * d);
    for (double& value : values) value += kFar;
    for (const Size count : {1, 2, 33, 71}) {
      std::vector<std::int32_t> rows(count);
      for (Size at = 0; at < count; ++at) rows[at] = static_cast<std::int32_t>((37 * at + 5) % 100);
      std::vector<double> centre(d);
      for (Size at = 0; at < count * d; ++at) {
        centre[at % d] += (values[rows[at / d] * d + at % d] - kFar) / count;
      }
      for (const bool diagonal : {false, true}) {
        std::vector<double> mean(d, 9);
        std::vector<double> scatter(diagonal ? d : d * d, 9);
        std::vector<double> scratch((d + 33) * (d + 8), 9);
        table.moments(values.data(), d, diagonal, rows.data(), count, mean.data(), scatter.data(),
                      scratch.data());
        for (Size at = 0; at < std::ssize(scatter); ++at) {
          const Size i = diagonal ? at : at / d;
          const Size j = at % d;
          double expected = 0;
          for (const Size row : rows) {
            expected +=
                (values[row * d + i] - kFar - centre[i]) * (values[row * d + j] - kFar - centre[j]);
          }
          ASSERT_NEAR(scatter[at], expected, 1e-10) << d;
          ASSERT_NEAR(mean[j] - kFar, centre[j], 1e-9) << d;
        }
      }
    }
  }
}

TEST_P(Kernels, UniformsDependOnlyOnKeyAndPosition) {
  const std::vector<float> all = uniforms(0x123456789abcdef, 0, 320);
  EXPECT_EQ(uniforms(0x123456789abcdef, 96, 45), std::vector(all.begin() + 96, all.begin() + 141));
  std::vector<float> portable(320);
  available()[0]->uniforms(0x123456789abcdef, 0, 320, portable.data());
  EXPECT_EQ(all, portable);
}

// The sum of independent uniforms, modulo 1, is uniform; so is their difference.
TEST_P(Kernels, UniformsAreUniformAndIndependent) {
  constexpr Size kCount = 50'000;
  const auto identity = [](double u) { return u; };
  const std::vector<float> first = uniforms(0, 0, kCount);
  EXPECT_GT(std::ranges::min(first), 0);
  EXPECT_LE(std::ranges::max(first), 1);
  EXPECT_TRUE(checks::follow({first.begin(), first.end()}, identity));
  std::vector<std::vector<float>> others{uniforms(1, 0, kCount), uniforms(1ULL << 32, 0, kCount)};
  for (const Size lag : {1, 2, 16, 32}) {
    std::vector<float>& lagged = others.emplace_back(first);
    std::ranges::rotate(lagged, lagged.end() - lag);
  }
  for (const std::vector<float>& other : others) {
    std::vector<double> differences;
    checks::Average product;
    for (Size at = 0; at < kCount; ++at) {
      differences.push_back(std::fmod(1.0 + first[at] - other[at], 1));
      product.add((first[at] - 0.5) * (other[at] - 0.5));
    }
    EXPECT_TRUE(checks::follow(differences, identity));
    EXPECT_TRUE(checks::agree(product.estimate(), {0, 0}));
  }
}

TEST_P(Kernels, LabelsInvertTheDistributionFunctionAndSumsAreAccurate) {
  constexpr Size kStride = 208;
  const std::array<std::int32_t, 6> names{7, 2, 9, 0, 4, 1};
  for (const Size n : {1, 16, 17, 200}) {
    for (const Size k : {1, 2, 6}) {
      std::vector<float> values = normals<float>(k * kStride, 3);
      if (k == 6) std::fill_n(values.begin() + 5 * kStride, kStride, -3e38F);
      std::vector<float> u = uniforms(3, 0, kStride);
      u[0] = 1;
      std::vector<float> scratch(2 * kGroup * k);
      std::vector<float> totals(kStride);
      std::vector<std::int32_t> labels(kStride);
      table.draw_labels({values.data(), kStride, k, n}, u.data(), names.data(), scratch.data(),
                        labels.data());
      table.log_sum({values.data(), kStride, k, n}, totals.data());
      for (Size row = 0; row < n; ++row) {
        std::vector<double> sums{0};
        for (Size c = 0; c < k; ++c)
          sums.push_back(sums.back() + std::exp(double{values[c * kStride + row]}));
        const Size drawn = std::ranges::find(names, labels[row]) - names.begin();
        ASSERT_LT(drawn, std::min<Size>(k, 5));
        EXPECT_GE(u[row], sums[drawn] / sums[k] - 1e-6);
        EXPECT_LE(u[row], sums[drawn + 1] / sums[k] + 1e-6);
        EXPECT_NEAR(totals[row], std::log(sums[k]), 2e-6);
      }
    }
  }
}

TEST_P(Kernels, Differences) {
  std::vector<std::int32_t> before(64, 5);
  std::vector<std::int32_t> after = before;
  const std::vector<std::int32_t> changed{0, 3, 15, 16, 31, 40, 41, 63};
  for (const std::int32_t at : changed) after[at] = 6;
  for (const Size count : {1, 16, 41, 64}) {
    std::vector<std::int32_t> found(64);
    found.resize(table.differences(before.data(), after.data(), count, found.data()));
    EXPECT_EQ(found, std::vector(changed.begin(), std::ranges::lower_bound(changed, count)));
  }
}

TEST_P(Kernels, ChangesOfDensity) {
  constexpr Size kStride = 1008;
  constexpr Size kRows = 1001;
  for (const double deviation : {0.5, 3.0}) {
    // Component 0 gives way to 1 and 2, and 3 stays.
    const std::vector<float> values = normals<float>(4 * kStride, deviation);
    const auto density = [&](Size c, Size row) {
      return std::exp(double{values[c * kStride + row]});
    };
    std::vector<float> logs(kStride);
    for (Size row = 0; row < kRows; ++row)
      logs[row] = static_cast<float>(std::log(density(0, row) + density(3, row)));
    std::vector<float> factors(kStride);
    const Change change =
        table.density_change({values.data(), kStride, 3, kRows}, 1, logs.data(), factors.data());
    table.add_logs(factors.data(), kRows, logs.data());
    double sum = 0;
    for (Size row = 0; row < kRows; ++row) {
      const double after = density(1, row) + density(2, row) + density(3, row);
      const double factor = after / (density(0, row) + density(3, row));
      sum += std::log(std::clamp(factor, 1.0 / 32, 32.0));
      if (factor > 1.0 / 32) {
        ASSERT_NEAR(logs[row], std::log(after), 5e-5);
      }
    }
    EXPECT_NEAR(change.log_sum, sum, 1e-3);
    EXPECT_EQ(change.too_low, deviation > 1);
    EXPECT_EQ(change.too_high, deviation > 1);
  }
}

}  // namespace
}  // namespace dimmix::kernels
