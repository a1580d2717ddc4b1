#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace dimmix::bindings;
  module.doc() = "The compiled core of dimmix. Not a public interface.";
  bind_processes(module);
}
