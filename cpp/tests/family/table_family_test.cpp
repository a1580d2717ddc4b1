#include "dimmix/family/table_family.hpp"

#include "dimmix/core/special.hpp"
#include "dimmix/fit/defaults.hpp"
#include "dimmix/fit/fit.hpp"
#include "dimmix/random/variates.hpp"
#include "mixture/enumeration.hpp"

namespace harness {
namespace {

/// Rows of (tosses, heads), with a uniform prior on the chance of heads.
class Coin : public TableFamily<Coin> {
 public:
  explicit Coin(DataView data, double offset = 0) : TableFamily(data, 3, 1), offset_(offset) {}

  static void add_row(ConstValues row, Values sums) {
    sums[1] += row[1];
    sums[2] += row[0] - row[1];
  }
  [[nodiscard]] double log_row_density(ConstValues row, ConstValues p) const {
    return offset_ + row[1] * std::log(p[0]) + (row[0] - row[1]) * std::log1p(-p[0]);
  }
  [[nodiscard]] double log_likelihood(ConstValues sums, ConstValues p) const override {
    return sums[1] * std::log(p[0]) + sums[2] * std::log1p(-p[0]);
  }
  void propose(ConstValues sums, Values p, Generator& rng) const override {
    p[0] = std::exp(log_beta_variate(rng, 1 + sums[1], 1 + sums[2]).first);
  }
  [[nodiscard]] double log_proposal(ConstValues sums, ConstValues p) const override {
    return log_likelihood(sums, p) - log_beta(1 + sums[1], 1 + sums[2]);
  }

 private:
  double offset_;
};

const std::vector<double> kTosses{6, 0, 4, 1, 5, 3, 7, 6, 3, 3};

std::vector<double> integrated_evidence() {
  constexpr int kPoints = 2000;
  std::vector<double> evidence;
  for (int point = 0; point < kPoints; ++point) {
    const double p = (point + 0.5) / kPoints;
    add_point(evidence, 1.0 / kPoints, std::ssize(kTosses) / 2, [&](Index row) {
      const double heads = kTosses[2 * row + 1];
      return std::pow(p, heads) * std::pow(1 - p, kTosses[2 * row] - heads);
    });
  }
  return evidence;
}

TEST(TableFamily, EveryMoveMatchesTheEnumeratedPosterior) {
  const std::vector<double> evidence = integrated_evidence();
  for (const Process& process : {geometric("Static", 0.3, 1), restaurant("Dirichlet", 0.8)}) {
    for (const Mix& mix : {kBlocked, kSplitMerge, kCollapsed}) {
      SCOPED_TRACE(process.name + mix.name);
      expect_exact(process, std::make_unique<Coin>(table(kTosses, 2)), evidence,
                   schedule_of(mix, 5), 20'000);
    }
  }
}

TEST(TableFamily, ReorderingMovesWholeRowsAndLeavesCopiesAlone) {
  Coin coin(table(kTosses, 2));
  const auto copy = coin.clone();
  coin.reorder(std::array<Row, 5>{3, 0, 4, 1, 2});
  Scratch scratch;
  std::vector<double> sums(3, -1);
  coin.summarise(std::array<Row, 2>{0, 2}, sums, scratch);
  EXPECT_EQ(sums, (std::vector<double>{2, 9, 1}));
  copy->summarise(std::array<Row, 2>{0, 2}, sums, scratch);
  EXPECT_EQ(sums, (std::vector<double>{2, 3, 8}));
}

TEST(TableFamily, KeepsImpossibleRowsFinite) {
  const std::array half{0.5};
  const std::array components{Component{half}};
  std::vector<float> out(padded(5));
  Scratch scratch;
  Coin(table(kTosses, 2), -kInfinity).log_density(components, {0, 5}, out.data(), 0, scratch);
  EXPECT_TRUE(std::isfinite(out[4]) && out[4] < -1e20);
}

TEST(TableFamily, RefusesWhatIsNoNumber) {
  const std::vector<double> gap{6, std::nan("")};
  EXPECT_THROW(Coin(table(gap, 2)), InvalidInput);
  const Mixture model(mfm(), std::make_unique<Coin>(table(kTosses, 2), std::nan("")));
  EXPECT_THROW(fit(model, {.n_threads = 2}), InvalidInput);
}

}  // namespace
}  // namespace harness
