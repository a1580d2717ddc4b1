#include "bindings.hpp"

namespace dimmix::bindings {

void bind_franchise(py::module_& /*module*/) {}

}  // namespace dimmix::bindings
