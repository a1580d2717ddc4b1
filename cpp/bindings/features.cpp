#include "bindings.hpp"

namespace dimmix::bindings {

void bind_features(py::module_& /*module*/) {}

}  // namespace dimmix::bindings
