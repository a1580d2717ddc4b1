// What the shared laws do not reach in the families of codes and counts, and in Columns.
#include "checks.hpp"
#include "dimmix/core/error.hpp"
#include "dimmix/family/columns.hpp"
#include "dimmix/family/gaussian.hpp"
#include "dimmix/family/poisson.hpp"
#include "family/cases.hpp"

namespace cases {
namespace {

template <class Cell, class Kernel>
void expect_linear(Kernel kernel, int largest) {
  constexpr Index kRows = 48;
  constexpr Index kColumns = 5;
  constexpr Index kStride = 64;
  constexpr Index kMost = 7;
  Random random(1);
  const auto real = [&] { return std::normal_distribution()(random); };
  std::vector<Cell> tile(kRows * kColumns);
  for (Cell& cell : tile) cell = std::uniform_int_distribution(0, largest)(random);
  const auto terms = checks::repeat(kRows, real);
  const auto constants = checks::repeat(kMost, real);
  const auto table = checks::repeat(kMost * kColumns, real);
  std::array<const double*, kMost> slopes{};
  for (Index c = 0; c < kMost; ++c) slopes[c] = &table[c * kColumns];
  for (Index count = 1; count <= kMost; ++count) {
    std::vector<float> out(count * kStride);
    kernel({tile.data(), terms.data(), kRows, kColumns, constants.data(), slopes.data()}, count,
           out.data(), kStride);
    for (Index at = 0; at < count * kRows; ++at) {
      const Index c = at / kRows;
      const Index row = at % kRows;
      double sum = constants[c] + terms[row];
      for (Index column = 0; column < kColumns; ++column) {
        sum += slopes[c][column] * tile[(row / 16 * kColumns + column) * 16 + row % 16];
      }
      ASSERT_FLOAT_EQ(out[c * kStride + row], static_cast<float>(sum));
    }
  }
}

TEST(LinearKernel, MatchesPlainSumsUnderEveryInstructionSet) {
  for (const auto* table = kernels::available(); *table != nullptr; ++table) {
    SCOPED_TRACE((*table)->name);
    expect_linear<std::uint8_t>((*table)->linear_narrow, 255);
    expect_linear<std::int32_t>((*table)->linear_wide, 1'000'000'000);
  }
}

TEST(Poisson, SimulatedCountsHaveTheirRateAsMeanAndVariance) {
  const std::vector<double> zero{0};
  const DataView data{zero.data(), 1, 1};
  const auto family = make_family(data, measure_columns(data), PoissonPrior{});
  Generator rng(4);
  for (const double rate : {0.2, 15.0, 17.0, 400.0, 1e8}) {
    std::vector<double> parameters(family->parameter_size());
    family->restore({&rate, 1}, parameters);
    checks::Average gaps;
    checks::Average squares;
    for (int repeat = 0; repeat < 40'000; ++repeat) {
      double count = 0;
      family->draw_row(parameters, {&count, 1}, rng);
      gaps.add(count - rate);
      squares.add((count - rate) * (count - rate));
    }
    EXPECT_TRUE(checks::agree(gaps.estimate(), {0, 0})) << rate;
    EXPECT_TRUE(checks::agree(squares.estimate(), {rate, 0})) << rate;
  }
}

TEST(Columns, TracesKeepTheirValuesUnderDistinctNames) {
  const std::vector<double> rows{0.1, 0.7, 2.3};
  const auto normal = [&] {
    return make_family(RealColumns({rows.data(), 3, 1}, {0}), KnownCovariancePrior{{1}});
  };
  std::vector<std::unique_ptr<Family>> families;
  families.push_back(normal());
  families.push_back(overlapping_normal(1).on(rows));
  families.push_back(normal());
  families[0]->set_hyperparameters(std::vector{0.002});
  families[2]->set_hyperparameters(std::vector{0.005});
  const auto product = make_columns(std::move(families));
  ASSERT_EQ(product->traced_names(),
            (std::vector<std::string>{"mean_precision_0", "mean_precision_2"}));
  std::vector<double> values(2);
  product->trace(values);
  EXPECT_EQ(values, (std::vector{0.002, 0.005}));
  EXPECT_THROW(product->set_hyperparameters(std::vector{1.0}), InvalidInput);
}

TEST(Columns, SumsOutAPartsMissingCells) {
  const Case model = product("", {overlapping_normal(1), overlapping_normal(2)});
  const auto family = model.on({0.3, -1, 2, 0.5, 1.5, std::nan("")});
  EXPECT_FALSE(family->is_incomplete(0));
  EXPECT_TRUE(family->is_incomplete(1));
  std::vector<double> parameters(family->parameter_size());
  family->restore(std::vector<double>{0, 1, 1, 2, 3, 1, 1, 4}, parameters);
  const Component component{parameters};
  Scratch scratch;
  Buffer<float> out(padded(2));
  family->log_observed_density({&component, 1}, {0, 2}, out.data(), padded(2), scratch);
  EXPECT_NEAR(out[1], normal_log_density(std::vector<double>{0, 1, 1, 3}, std::vector{0.5, 1.5}),
              1e-4);
}

TEST(Columns, ScoresMoreComponentsThanOneBatchHolds) {
  constexpr Index kCount = 30;
  const Case model = product("", {overlapping_normal(1), overlapping_normal(2)});
  const std::vector<double> row{0.3, -1, 2};
  const auto family = model.on(row);
  Generator rng(3);
  std::vector<std::vector<double>> parameters(kCount);
  std::vector<Component> components(kCount);
  for (Index c = 0; c < kCount; ++c) {
    components[c] = {parameters[c] = draw_from_prior(*family, rng), 0.1 * c};
  }
  Scratch scratch;
  Buffer<float> out(kCount * 32);
  family->log_density(components, {0, 1}, out.data(), 32, scratch);
  for (Index c = 0; c < kCount; ++c) {
    const double expected = 0.1 * c + model.log_density(stored_form(*family, parameters[c]), row);
    EXPECT_NEAR(out[c * 32], expected, 1e-4 * (1 + std::abs(expected)));
  }
}

}  // namespace
}  // namespace cases
