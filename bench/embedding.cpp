// Times a fit, and what follows it, through the C++ interface. embedding.py runs it:
//   dimmix_embedding_bench CASE N_COLUMNS N_GROUPS N_WARMUP N_DRAWS < doubles, row by row
#include <cstdio>
#include <ctime>
#include <dimmix/dimmix.hpp>
#include <string>

using namespace dimmix;

namespace {

/// Prints the CPU seconds since the last lap.
class Stopwatch {
 public:
  void lap(const char* name) {
    std::printf("%s %g\n", name, static_cast<double>(std::clock() - last_) / CLOCKS_PER_SEC);
    restart();
  }
  void restart() { last_ = std::clock(); }

 private:
  std::clock_t last_ = std::clock();
};

template <class Kind, class Model>
void save_and_restore(const Model& model) {
  Kind chain(model, 0);
  Kind other(model, 0);
  chain.sample({.count = 1});
  Stopwatch watch;
  other.restore(from_bytes(to_bytes(chain.save())));
  watch.lap("restore");
}

std::unique_ptr<Family> family_of(std::string_view name, DataView data) {
  if (name == "Gaussian") return make_family(RealColumns(data), GaussianPrior{});
  if (name == "independent") return make_family(RealColumns(data), IndependentGaussianPrior{});
  if (name == "Categorical") return make_family(data, measure_columns(data), CategoricalPrior{});
  if (name == "Poisson") return make_family(data, measure_columns(data), PoissonPrior{});
  if (name == "Multinomial") return make_family(data, MultinomialPrior{});
  return student_t(data);
}

void time_mixture(std::string_view name, DataView data, const FitOptions& options) {
  Stopwatch watch;
  const Mixture model(name == "DPM" ? dpm() : mfm(), family_of(name, data));
  const Clusters clusters = estimate_clusters(model, fit(model, options));
  watch.lap("fit");
  std::ignore = clusters.fitted.log_joint_densities(*family_of(name, data));
  watch.lap("predict");
  save_and_restore<MixtureChain>(model);
}

void time_groups(const Levels& levels, DataView data, Index n_groups, const FitOptions& options) {
  std::vector<Label> groups(data.n_rows);
  for (Index row = 0; row < data.n_rows; ++row) groups[row] = static_cast<Label>(row % n_groups);
  Stopwatch watch;
  const Franchise model(levels.top, levels.group, student_t(data), groups);
  std::ignore = estimate_labels(fit(model, options));
  watch.lap("fit");
  save_and_restore<FranchiseChain>(model);
}

void time_topics(const Levels& levels, DataView data, const FitOptions& options) {
  const WordEmissions words = topics(data);
  Stopwatch watch;
  const Franchise model(levels.top, levels.group, words);
  std::ignore = fit(model, options);
  watch.lap("fit");
  save_and_restore<FranchiseChain>(model);
}

void time_features(const FeaturePrior& prior, DataView data, const FitOptions& options) {
  Stopwatch watch;
  const FeatureModel model(prior, LinearGaussian(data));
  const Snapshot last = fit(model, options).chains.front().snapshots.back();
  watch.lap("fit");
  const auto loadings = last.parameters.begin() + data.n_columns;
  const FittedFeatures fitted{{last.parameters.begin(), loadings},
                              {loadings, last.parameters.end()},
                              last.weights,
                              last.hyperparameters.front()};
  std::ignore = fitted.infer(data);
  watch.lap("predict");
  save_and_restore<FeatureChain>(model);
}

}  // namespace

int main(int n_arguments, char** arguments) try {
  require(n_arguments == 6, "it takes five arguments");
  const std::string_view name = arguments[1];
  std::vector<double> values;
  for (double value = 0; std::fread(&value, sizeof value, 1, stdin) == 1;) values.push_back(value);
  const DataView data = table(values, std::stol(arguments[2]));
  const FitOptions options{.n_chains = 1,
                           .n_warmup = std::stol(arguments[4]),
                           .n_draws = std::stol(arguments[5]),
                           .n_threads = 1};
  const Levels levels = name.starts_with("HDP") ? hdp() : hmfm();
  if (name.ends_with("-rows")) {
    time_groups(levels, data, std::stol(arguments[3]), options);
  } else if (name == "HMFM" || name == "HDP") {
    time_topics(levels, data, options);
  } else if (name == "MFFM" || name == "IBP") {
    time_features(name == "IBP" ? FeaturePrior::default_ibp() : FeaturePrior::default_mffm(), data,
                  options);
  } else {
    time_mixture(name, data, options);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
