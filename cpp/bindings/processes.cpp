#include "bindings.hpp"

namespace dimmix::bindings {

void bind_processes(py::module_& /*module*/) {}

}  // namespace dimmix::bindings
