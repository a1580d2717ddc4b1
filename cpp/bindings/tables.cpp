#include <pybind11/stl.h>

#include "bindings.hpp"
#include "dimmix/core/error.hpp"
#include "dimmix/family/multinomial.hpp"

namespace dimmix::bindings {
namespace {

DataView view_of(const Array<double>& values) {
  require(values.ndim() == 2, "the data must be a table of rows and columns");
  return {values.data(), values.shape(0), values.shape(1)};
}

}  // namespace

void bind_tables(py::module_& module) {
  using Number = std::optional<double>;
  py::module_ tables = module.def_submodule("tables", "Families for codes, counts and mixtures.");
  tables.def(
      "multinomial",
      [](const Array<double>& values, Number concentration, Number row_total) {
        return make_family(view_of(values), MultinomialPrior{concentration, row_total});
      },
      py::arg("values"), py::arg("concentration"), py::arg("row_total") = py::none());
}

}  // namespace dimmix::bindings
