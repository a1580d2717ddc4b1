// MFFM and the Indian buffet process: each row is the sum of some features, and noise.
#include <cstdio>
#include <dimmix/dimmix.hpp>

using namespace dimmix;

namespace {

constexpr Index kColumns = 8;

/// One feature raises the first four columns, and the other the last four.
std::vector<double> simulate() {
  Generator rng(1);
  std::vector<double> values;
  for (int row = 0; row < 200; ++row) {
    const std::array has{uniform(rng) < 0.4, uniform(rng) < 0.3};
    for (Index column = 0; column < kColumns; ++column) {
      values.push_back((has[column / 4] ? 2 : 0) + 0.3 * normal(rng));
    }
  }
  return values;
}

void report(const char* name, const FeatureModel& model) {
  const Posterior posterior = fit(model, {.seed = 1, .n_draws = 500});
  const std::vector<double> pmf = posterior.pmf("n_features");
  const auto likeliest = std::ranges::max_element(pmf);
  std::printf("%s: %td features, with probability %.2f\n", name, likeliest - pmf.begin(),
              *likeliest);

  // A draw's parameters are the intercept, then each feature's loadings.
  const std::vector<double>& last = posterior.chains.front().snapshots.back().parameters;
  for (Index at = kColumns; at < std::ssize(last); ++at) {
    std::printf("%6.1f%s", last[at], (at + 1) % kColumns == 0 ? "\n" : "");
  }
}

}  // namespace

int main() {
  const std::vector<double> values = simulate();
  const LinearGaussian family(table(values, kColumns));
  report("MFFM", {FeaturePrior::default_mffm(), family});
  report("IBP", {FeaturePrior::default_ibp(), family});
}
