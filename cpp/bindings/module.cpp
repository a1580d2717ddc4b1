#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace dimmix::bindings;
  module.doc() = "The compiled core of dimmix. Not a public interface.";
  bind_processes(module);
  bind_chains(module);
  bind_families(module);
  bind_mixtures(module);
  bind_tables(module);
  bind_features(module);
  bind_franchise(module);
}
