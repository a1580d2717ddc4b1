// MFM and DPM on one table, with priors of our own choosing.
#include <cstdio>
#include <dimmix/dimmix.hpp>

using namespace dimmix;

namespace {

/// Rows of two columns, from three clusters.
std::vector<double> simulate() {
  Generator rng(1);
  std::vector<double> values;
  for (int row = 0; row < 600; ++row) {
    values.push_back(8 * (row % 3) + normal(rng));
    values.push_back(normal(rng));
  }
  return values;
}

void report(const char* name, const Mixture& model) {
  const Posterior posterior = fit(model, {.seed = 1, .n_draws = 500});
  const Clusters clusters = estimate_clusters(model, posterior);
  std::printf("%s: %td clusters; posterior mean %.2f, R-hat %.2f\n", name, clusters.size(),
              posterior.mean("n_clusters"), posterior.r_hat("log_joint"));
  for (Index at = 0; at < clusters.size(); ++at) {
    std::printf("  %.0f%% of the rows, around (%.1f, %.1f)\n", 100 * clusters.weights[at],
                clusters.parameters[at][0], clusters.parameters[at][1]);
  }
}

}  // namespace

int main() {
  const std::vector<double> values = simulate();
  const DataView data = table(values, 2);

  report("MFM", {mfm({.prior = CountPrior::poisson(2, /*loc=*/1)}), student_t(data)});
  report("dynamic MFM", {mfm({.gamma = GammaPrior{2, 1}, .dynamic = true}),
                         make_family(RealColumns(data), IndependentGaussianPrior{})});
  report("DPM", {dpm({.alpha = 0.5}),
                 make_family(RealColumns(data), GaussianPrior{Covariance::diagonal})});
  try {
    report("No model", {mfm({.gamma = -1.0}), student_t(data)});
  } catch (const InvalidInput& error) {
    std::printf("Refused: %s\n", error.what());
  }
}
