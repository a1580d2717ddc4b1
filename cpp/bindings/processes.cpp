#include <pybind11/stl.h>

#include "dimmix/process/partition_draws.hpp"
#include "dimmix/process/partition_pmfs.hpp"
#include "laws.hpp"

namespace dimmix::bindings {
namespace {

void bind_count_prior(py::module_& module) {
  py::class_<CountPrior>(module, "CountPrior")
      .def_static("geometric", &CountPrior::geometric)
      .def_static("poisson", &CountPrior::poisson)
      .def_static("negative_binomial", &CountPrior::negative_binomial)
      .def_static("beta_negative_binomial", &CountPrior::beta_negative_binomial)
      .def_static("uniform", &CountPrior::uniform)
      .def_static("zipf", &CountPrior::zipf)
      .def_static("table",
                  [](const Array<double>& counts, const Array<double>& log_masses) {
                    return CountPrior::table(as_span(counts), as_span(log_masses));
                  })
      .def("log_pmf", &CountPrior::log_pmf)
      .def_property_readonly("lowest", &CountPrior::lowest)
      .def_property_readonly("highest", &CountPrior::highest);
}

void bind_partition_law(py::module_& module) {
  py::class_<PartitionLaw>(module, "PartitionLaw")
      .def_static("finite_mixture", &PartitionLaw::finite_mixture)
      .def_static("dirichlet", &PartitionLaw::dirichlet)
      .def("log_v", &PartitionLaw::log_v)
      .def("open_weight", &PartitionLaw::open_weight)
      .def("log_prob", [](PartitionLaw& law,
                          const Array<Index>& sizes) { return law.log_prob(as_span(sizes)); })
      .def("series_pieces", &series_pieces<PartitionLaw>)
      .def("n_clusters_pmf",
           [](const PartitionLaw& law, Index n, std::optional<Index> last) {
             return to_array(without_gil([&] { return n_clusters_pmf(law, n, last); }));
           })
      .def("n_components_pmf",
           [](const PartitionLaw& law, Index n, Index t, std::optional<Index> last) {
             return to_array(without_gil([&] { return n_components_pmf(law, n, t, last); }));
           })
      // These two write to the law's cache, which the GIL guards.
      .def("draw_labels",
           [](PartitionLaw& law, Index n, std::uint64_t seed) {
             Generator rng(seed);
             return to_array(draw_labels(law, n, rng));
           })
      .def("draw_weights", [](PartitionLaw& law, double tolerance, Index most, std::uint64_t seed) {
        Generator rng(seed);
        return to_array(draw_weights(law, tolerance, most, rng));
      });
}

}  // namespace

void bind_processes(py::module_& module) {
  py::module_ processes = module.def_submodule("processes", "Priors on counts and on partitions.");
  bind_count_prior(processes);
  bind_partition_law(processes);
}

}  // namespace dimmix::bindings
