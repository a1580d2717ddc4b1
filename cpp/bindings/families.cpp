#include <pybind11/stl.h>

#include "dimmix/family/cluster.hpp"
#include "dimmix/family/gaussian.hpp"
#include "views.hpp"

namespace dimmix::bindings {
namespace {

constexpr py::ssize_t kScaleFields = 6;

Array<double> measure(const Array<double>& values) {
  const DataView data = view_of(values);
  check_values(data);
  std::vector<double> fields;
  for (const ColumnScale& scale : measure_columns(data)) {
    fields.insert(fields.end(), {scale.mean, scale.deviation, scale.lowest, scale.highest,
                                 scale.median, scale.spread});
  }
  return to_array(std::move(fields), {data.n_columns, kScaleFields});
}

std::unique_ptr<RealColumns> make_columns(const Array<double>& values,
                                          const std::vector<double>& resolution,
                                          const Array<double>& fields) {
  return std::make_unique<RealColumns>(view_of(values), resolution, scales_of(fields));
}

void bind_rounding(py::module_& module) {
  py::class_<Rounding>(module, "Rounding")
      .def_readonly("step", &Rounding::step)
      .def_readonly("censored_below", &Rounding::censored_below)
      .def_readonly("censored_above", &Rounding::censored_above)
      .def_property_readonly("coarser_steps", [](const Rounding& rounding) {
        py::list steps;
        for (const auto& grid : rounding.coarser) steps.append(grid.step);
        return steps;
      });
}

/// Of these rows as one cluster, under a conjugate family.
double log_evidence(const Family& family, const Array<Row>& given) {
  const auto rows = as_span(given);
  const auto is_inside = [&](Row row) { return row >= 0 && row < family.n_rows(); };
  require(!rows.empty() && std::ranges::all_of(rows, is_inside), "there are no such rows");
  Cluster cluster = Cluster::blank(family);
  Scratch scratch;
  Generator rng;
  family.summarise(rows, cluster.statistics, scratch);
  family.estimate(cluster.statistics, cluster.parameters, rng);
  return cluster.log_density(family);
}

Covariance shape_of(bool diagonal) { return diagonal ? Covariance::diagonal : Covariance::full; }

}  // namespace

void bind_families(py::module_& module) {
  using Columns = std::unique_ptr<RealColumns>;
  using Numbers = const std::vector<double>&;
  using Number = std::optional<double>;
  py::module_ families = module.def_submodule("families", "What clusters emit.");
  families.def("measure_columns", &measure);
  bind_rounding(families);
  py::class_<RealColumns, py::smart_holder>(families, "RealColumns")
      .def(py::init(&make_columns))
      .def_property_readonly("rounding", [](const RealColumns& data) { return data.rounding(); });
  py::class_<Family, py::smart_holder>(families, "Family")
      .def_property_readonly("stored_size", &Family::stored_size)
      .def("log_evidence", &log_evidence);

  families.def("gaussian", [](Columns data, bool diagonal, Numbers mean, Number mean_precision,
                              Number dof, Numbers scale) {
    return make_family(std::move(*data),
                       GaussianPrior{shape_of(diagonal), mean, mean_precision, dof, scale});
  });
  families.def("student", [](Columns data, bool diagonal, Numbers mean, Number mean_precision,
                             Number dof, Numbers scale, Number tail_dof) {
    const GaussianPrior normal{shape_of(diagonal), mean, mean_precision, dof, scale};
    return make_family(std::move(*data), StudentPrior{normal, tail_dof});
  });
  families.def("known_covariance", [](Columns data, Numbers covariance, Numbers mean,
                                      Number mean_precision) {
    return make_family(std::move(*data), KnownCovariancePrior{covariance, mean, mean_precision});
  });
  families.def("independent_gaussian", [](Columns data, bool diagonal, Numbers mean,
                                          Numbers mean_precision, Number dof, Numbers scale) {
    return make_family(std::move(*data), IndependentGaussianPrior{shape_of(diagonal), mean,
                                                                  mean_precision, dof, scale});
  });
}

}  // namespace dimmix::bindings
