// Fits a model with its defaults to the table on standard input, for comparison with Python.
#include <cstdio>
#include <dimmix/dimmix.hpp>
#include <iostream>
#include <iterator>

using namespace dimmix;

namespace {

Posterior fit_named(std::string_view name, DataView data) {
  const FitOptions options{.seed = 7, .n_chains = 2, .n_warmup = 16, .n_draws = 25};
  if (name == "MFM") return fit(Mixture(mfm(), student_t(data)), options);
  if (name == "DPM") return fit(Mixture(dpm(), student_t(data)), options);
  if (name == "HMFM" || name == "HDP") {
    const auto [top, group] = name == "HDP" ? hdp() : hmfm();
    return fit(Franchise(top, group, topics(data)), options);
  }
  require(name == "MFFM" || name == "IBP", "there is no model named ", name);
  const auto prior = name == "IBP" ? FeaturePrior::default_ibp() : FeaturePrior::default_mffm();
  return fit(FeatureModel(prior, LinearGaussian(data)), options);
}

}  // namespace

void print_traces(const char* model, long n_columns) {
  const std::vector<double> values(std::istream_iterator<double>(std::cin), {});
  const Posterior posterior = fit_named(model, table(values, n_columns));
  std::printf("%s %.17g", kernels::active().name, posterior.r_hat("log_joint"));
  for (const Draws& draws : posterior.chains) {
    for (const double value : draws.trace("log_joint")) std::printf(" %.17g", value);
  }
}
