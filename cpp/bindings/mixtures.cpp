#include <pybind11/stl.h>

#include "dimmix/mixture/mixture.hpp"
#include "dimmix/summary/fitted_mixture.hpp"
#include "laws.hpp"

namespace dimmix::bindings {
namespace {

PartitionPrior make_prior(const PartitionLaw& law, Learned learned, bool dynamic) {
  using Gamma = PartitionPrior::Gamma;
  return PartitionPrior(law, hyperprior_of(learned),
                        dynamic ? Gamma::divided_among_components : Gamma::fixed_per_component);
}

template <class Item>
Array<Label> estimate_as(const std::vector<py::array>& arrays) {
  const std::vector<Array<Item>> held(arrays.begin(), arrays.end());
  LabelDraws<Item> draws;
  for (const auto& labels : held) draws.push_back(as_span(labels));
  return to_array(without_gil([&] { return least_information_loss(draws); }));
}

Array<Label> point_estimate(const std::vector<py::array>& draws) {
  py::ssize_t widest = 1;
  for (const auto& labels : draws) widest = std::max(widest, labels.itemsize());
  if (widest == 1) return estimate_as<std::uint8_t>(draws);
  return widest == 2 ? estimate_as<std::uint16_t>(draws) : estimate_as<Label>(draws);
}

py::dict align_draw(const py::array& draw, const Array<Label>& estimate) {
  Alignment alignment = draw.itemsize() == 1
                            ? align(as_span(Array<std::uint8_t>(draw)), as_span(estimate))
                            : align(as_span(Array<Label>(draw)), as_span(estimate));
  return py::dict(py::arg("sizes") = to_array(std::move(alignment.sizes)),
                  py::arg("homes") = to_array(std::move(alignment.homes)),
                  py::arg("hosts") = to_array(std::move(alignment.hosts)),
                  py::arg("agreement") = to_array(std::move(alignment.agreement)));
}

void add_draw(FittedMixture& fitted, const py::object& draw, const py::dict& alignment) {
  fitted.add({.labels = {},
              .weights = to_vector<double>(draw.attr("weights")),
              .parameters = to_vector<double>(draw.attr("parameters")),
              .hyperparameters = to_vector<double>(draw.attr("hyperparameters")),
              .new_share = draw.attr("new_share").cast<double>()},
             {to_vector<Index>(alignment["sizes"]), to_vector<Label>(alignment["homes"]),
              to_vector<Label>(alignment["hosts"]), to_vector<double>(alignment["agreement"])});
}

void bind_fitted(py::module_& module) {
  module.def("point_estimate", &point_estimate);
  module.def("align", &align_draw);
  py::class_<FittedMixture>(module, "FittedMixture")
      .def(py::init<Index>())
      .def("add", &add_draw)
      .def("cluster_parameters",
           [](const FittedMixture& fitted, Family& family) {
             return to_array(fitted.cluster_parameters(family),
                             {fitted.n_clusters(), family.stored_size()});
           })
      .def("log_joint_densities",
           [](const FittedMixture& fitted, Family& family, Index n_threads) {
             return to_array(
                 without_gil([&] { return fitted.log_joint_densities(family, n_threads); }),
                 {fitted.n_clusters() + 1, family.n_rows()});
           })
      .def("simulate",
           [](const FittedMixture& fitted, Family& family, Index count, std::uint64_t seed) {
             Generator rng(seed);
             auto [rows, labels] = fitted.simulate(family, count, rng);
             return py::make_tuple(to_array(std::move(rows), {count, family.row_size()}),
                                   to_array(std::move(labels)));
           });
}

}  // namespace

void bind_mixtures(py::module_& module) {
  py::module_ mixtures = module.def_submodule("mixtures", "MFM and DPM.");
  py::enum_<Sampler>(mixtures, "Sampler")
      .value("auto", Sampler::automatic)
      .value("collapsed", Sampler::collapsed)
      .value("blocked", Sampler::blocked);
  py::class_<PartitionPrior>(mixtures, "PartitionPrior").def(py::init(&make_prior));
  py::class_<Mixture>(mixtures, "Mixture")
      .def(py::init([](const PartitionPrior& prior, std::unique_ptr<Family> family, Sampler sampler,
                       bool split_merge) {
        return Mixture(prior, std::move(family), {sampler, split_merge});
      }))
      .def("chain", [](const Mixture& model, std::uint64_t seed, Index number) {
        return std::unique_ptr<Chain>(std::make_unique<MixtureChain>(model, seed, number));
      });
  bind_fitted(mixtures);
}

}  // namespace dimmix::bindings
