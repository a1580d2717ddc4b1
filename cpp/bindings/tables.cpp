#include <pybind11/stl.h>

#include "dimmix/family/categorical.hpp"
#include "dimmix/family/columns.hpp"
#include "dimmix/family/multinomial.hpp"
#include "dimmix/family/poisson.hpp"
#include "views.hpp"

namespace dimmix::bindings {
void bind_tables(py::module_& module) {
  using Number = std::optional<double>;
  using Numbers = const std::vector<double>&;
  using Table = const Array<double>&;
  py::module_ tables =
      module.def_submodule("tables", "Families for codes, counts and mixed tables.");
  tables.def(
      "multinomial",
      [](Table values, Number concentration, Number row_total) {
        return make_family(view_of(values), MultinomialPrior{concentration, row_total});
      },
      py::arg("values"), py::arg("concentration"), py::arg("row_total") = py::none());
  tables.def("categorical", [](Table values, Table scales, Number concentration) {
    return make_family(view_of(values), scales_of(scales), CategoricalPrior{concentration});
  });
  tables.def("poisson", [](Table values, Table scales, Numbers shape, Numbers rate) {
    return make_family(view_of(values), scales_of(scales), PoissonPrior{shape, rate});
  });
  tables.def("columns", [](const std::vector<const Family*>& families) {
    std::vector<std::unique_ptr<Family>> copies;
    copies.reserve(families.size());
    for (const Family* family : families) copies.push_back(family ? family->clone() : nullptr);
    return make_columns(std::move(copies));
  });
}

}  // namespace dimmix::bindings
