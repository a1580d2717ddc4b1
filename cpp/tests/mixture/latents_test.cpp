// The move on latent values by itself. The clusters' parameters are held, so the law that it must
// keep is Student's density, written plainly.
#include "dimmix/family/gaussian.hpp"
#include "mixture/enumeration.hpp"

namespace harness {
namespace {

constexpr double kHole = std::numeric_limits<double>::quiet_NaN();
constexpr double kDof = 3;

/// Two columns with one scale, and a correlation.
struct Student {
  double mean;
  double scale;
  double correlation;

  [[nodiscard]] double log_density(double first, double second) const {
    const double x = (first - mean) / scale;
    const double y = (second - mean) / scale;
    const double distance =
        (x * x - 2 * correlation * x * y + y * y) / (1 - correlation * correlation);
    return -(kDof + 2) / 2 * std::log1p(distance / kDof);
  }
  /// Of the first column alone, up to a factor that all clusters share.
  [[nodiscard]] double marginal(double first) const {
    return std::pow(1 + std::pow((first - mean) / scale, 2) / kDof, -(kDof + 1) / 2) / scale;
  }
  [[nodiscard]] std::vector<double> stored() const {
    const double variance = scale * scale;
    return {mean,     mean,    variance, correlation * variance, correlation * variance,
            variance, 1 / kDof};
  }
};

MixtureState held(const std::vector<double>& cells, double step, const std::vector<Label>& labels,
                  const std::vector<Student>& clusters, double gamma, Workers& workers) {
  const RealColumns data({cells.data(), std::ssize(labels), 2}, {0, step});
  MixtureState state(geometric("", 0.3, gamma).build(),
                     make_family(data, StudentPrior{.tail_dof = kDof}), Generator(1));
  state.assign(labels, workers);
  for (Label label = 0; label < std::ssize(clusters); ++label) {
    state.family->restore(clusters[label].stored(), state[label].parameters);
  }
  return state;
}

void expect_second_cell_to_follow(double written, double step, Interval cell) {
  constexpr double kFirst = 3;
  constexpr Student kCluster{0.5, 1.2, 0.6};
  Workers workers;
  MixtureState state = held({kFirst, written}, step, {0}, {kCluster}, 1, workers);
  const auto draws = checks::repeat(20'000, [&] {
    for (int thin = 0; thin < 8; ++thin) state.update_latents(workers);
    return state.family->latents()[0];
  });
  const auto log_density = [&](double second) { return kCluster.log_density(kFirst, second); };
  EXPECT_TRUE(checks::follow(draws, checks::integrated(cell.lower, cell.upper, log_density)));
}

TEST(Latents, AMissingCellFollowsItsConditional) {
  expect_second_cell_to_follow(kHole, 0, {-100, 100});
}

TEST(Latents, ARoundedCellFollowsItsConditional) { expect_second_cell_to_follow(6, 8, {2, 10}); }

TEST(Latents, ANarrowRoundedCellFollowsItsConditional) {
  expect_second_cell_to_follow(6, 2, {5, 7});
}

// Each cluster has one complete row, which stays, and the other three rows move.
TEST(Latents, IncompleteRowsChooseClustersByWhatWasObserved) {
  constexpr Index kSweeps = 60'000;
  constexpr double kGamma = 0.4;
  const std::vector<double> cells{-4, kHole, 0.7, kHole, 3, kHole, 0, 0, 2, 2};
  const std::vector<Student> clusters{{0, 0.8, 0.6}, {2, 1.7, -0.3}};
  Chances chances;
  double total = 0;
  for (int sides = 0; sides < 8; ++sides) {
    std::array<double, 2> sizes{1, 1};
    double chance = 1;
    for (Index row = 0; row < 3; ++row) {
      const int side = (sides >> row) & 1;
      chance *= (sizes[side]++ + kGamma) * clusters[side].marginal(cells[2 * row]);
    }
    total += chances[{'P', sides}] = chance;
  }
  for (auto& [event, chance] : chances) chance /= total;

  Workers workers;
  MixtureState state = held(cells, 0, {0, 0, 0, 0, 1}, clusters, kGamma, workers);
  Frequencies frequencies(kSweeps);
  for (Index sweep = 0; sweep < kSweeps; ++sweep) {
    state.update_latents(workers);
    frequencies.note({'P', state.labels[0] + 2 * state.labels[1] + 4 * state.labels[2]});
    frequencies.next_draw();
  }
  frequencies.expect_to_match(chances);
}

// Rows that are alike would get the same latent values from tasks, or sweeps, that shared a stream.
// The cells are wide, since a narrow one may keep its value.
TEST(Latents, AreEachDrawnAfresh) {
  const std::vector<double> rows(4 * RowTasks::kAlignment, 1);
  MixtureState state(
      geometric("", 0.1, 1).build(),
      make_family(RealColumns({rows.data(), std::ssize(rows), 1}, {8}), KnownCovariancePrior{{1}}),
      Generator(1));
  force_many_tasks(state);
  Workers workers;
  state.assign(std::vector<Label>(rows.size()), workers);
  std::vector<double> all;
  for (int sweep = 0; sweep < 2; ++sweep) {
    state.update_latents(workers);
    std::ranges::copy(state.family->latents(), std::back_inserter(all));
  }
  ASSERT_EQ(all.size(), 2 * rows.size());
  EXPECT_TRUE(checks::are_distinct(all));
}

}  // namespace
}  // namespace harness
