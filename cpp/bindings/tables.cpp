#include "bindings.hpp"

namespace dimmix::bindings {

void bind_tables(py::module_& /*module*/) {}

}  // namespace dimmix::bindings
