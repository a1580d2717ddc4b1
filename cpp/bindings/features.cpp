#include <pybind11/stl.h>

#include "bindings.hpp"
#include "dimmix/process/feature_law.hpp"

namespace dimmix::bindings {
namespace {

std::vector<std::tuple<double, double, double>> series_pieces(const FeatureLaw& law, Index n,
                                                              Index t, double depth) {
  const CountSeries series = law.components_series(n, t, depth);
  std::vector<std::tuple<double, double, double>> pieces;
  for (const auto& piece : series.pieces()) {
    if (piece.log_share >= -depth) pieces.emplace_back(piece.first, piece.length, piece.log_share);
  }
  return pieces;
}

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
      .def("series_pieces", &series_pieces)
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

}  // namespace

void bind_features(py::module_& module) {
  py::module_ features = module.def_submodule("features", "MFFM and IBP.");
  bind_law(features);
}

}  // namespace dimmix::bindings
