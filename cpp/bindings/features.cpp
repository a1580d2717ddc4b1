#include <pybind11/stl.h>

#include "dimmix/features/feature_model.hpp"
#include "dimmix/summary/fitted_features.hpp"
#include "laws.hpp"
#include "views.hpp"

namespace dimmix::bindings {
namespace {

Array<std::uint8_t> draw_columns(const FeatureLaw& law, Index n, std::uint64_t seed) {
  Generator rng(seed);
  const auto columns = law.draw_columns(n, rng);
  std::vector<std::uint8_t> entries;
  for (const auto& column : columns) entries.insert(entries.end(), column.begin(), column.end());
  return to_array(std::move(entries), {std::ssize(columns), n});
}

// The GIL guards the law's cache, so these keep it.
void bind_law(py::module_& module) {
  py::class_<FeatureLaw>(module, "FeatureLaw")
      .def_static("finite", &FeatureLaw::finite)
      .def_static("poisson", &FeatureLaw::poisson)
      .def_static("buffet", &FeatureLaw::buffet)
      .def("log_v", &FeatureLaw::log_v)
      .def("log_prob", [](FeatureLaw& law, Index n,
                          const Array<Index>& sizes) { return law.log_prob(n, as_span(sizes)); })
      .def("series_pieces", &series_pieces<FeatureLaw>)
      .def("n_features_pmf",
           [](const FeatureLaw& law, Index n, std::optional<Index> last) {
             return to_array(law.n_features_pmf(n, last));
           })
      .def("n_components_pmf",
           [](const FeatureLaw& law, Index n, Index t, std::optional<Index> last) {
             return to_array(law.n_components_pmf(n, t, last));
           })
      .def("draw_columns", &draw_columns);
}

FeaturePrior make_prior(const FeatureLaw& law, Learned alpha) {
  return {law, hyperprior_of(alpha)};
}

FeatureModel make_model(const FeaturePrior& prior, const Array<double>& values,
                        const LinearGaussianOptions& family, const FeatureOptions& options) {
  const DataView data = view_of(values);
  return without_gil([&] { return FeatureModel(prior, LinearGaussian(data, family), options); });
}

void bind_model(py::module_& module) {
  using Kind = FeatureOptions::Sampler;
  py::enum_<Kind>(module, "Sampler")
      .value("auto", Kind::automatic)
      .value("collapsed", Kind::collapsed)
      .value("blocked", Kind::blocked);
  py::class_<FeatureOptions>(module, "FeatureOptions")
      .def(py::init<Kind, bool, bool>(), py::arg("sampler"), py::arg("jumps"),
           py::arg("search") = true);
  py::class_<LinearGaussianOptions>(module, "LinearGaussianOptions")
      .def(py::init<std::optional<double>, std::optional<double>, bool>());
  py::class_<FeaturePrior>(module, "FeaturePrior").def(py::init(&make_prior));
  py::class_<FeatureModel>(module, "FeatureModel")
      .def(py::init(&make_model))
      .def("chain", [](const FeatureModel& model, std::uint64_t seed, Index number) {
        return std::unique_ptr<Chain>(std::make_unique<FeatureChain>(model, seed, number));
      });
}

py::tuple infer(const Array<double>& values, const py::object& intercept,
                const py::object& loadings, const py::object& shares, double noise_scale,
                Index n_threads) {
  const FittedFeatures fitted{to_vector<double>(intercept), to_vector<double>(loadings),
                              to_vector<double>(shares), noise_scale};
  const DataView rows = view_of(values);
  auto [probabilities, log_densities] = without_gil([&] { return fitted.infer(rows, n_threads); });
  return py::make_tuple(
      to_array(std::move(probabilities), {rows.n_rows, std::ssize(fitted.shares)}),
      to_array(std::move(log_densities)));
}

}  // namespace

void bind_features(py::module_& module) {
  py::module_ features = module.def_submodule("features", "MFFM and IBP.");
  bind_law(features);
  bind_model(features);
  features.def("infer", &infer);
}

}  // namespace dimmix::bindings
