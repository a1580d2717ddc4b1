#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <span>
#include <vector>

namespace dimmix::bindings {

namespace py = pybind11;

template <class Item>
using Array = py::array_t<Item, py::array::c_style | py::array::forcecast>;

template <class Item>
std::span<const Item> as_span(const Array<Item>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class Item>
std::vector<Item> to_vector(const py::object& object) {
  const Array<Item> array(object);
  return {array.data(), array.data() + array.size()};
}

template <class Action>
auto without_gil(Action action) {
  const py::gil_scoped_release released;
  return action();
}

/// Hands `items` to NumPy without a copy. With no `shape` the array is flat.
template <class Item>
Array<Item> to_array(std::vector<Item> items, std::vector<py::ssize_t> shape = {}) {
  if (shape.empty()) shape = {std::ssize(items)};
  auto* owned = new std::vector<Item>(std::move(items));
  const py::capsule owner(owned, [](void* held) { delete static_cast<std::vector<Item>*>(held); });
  return Array<Item>(std::move(shape), owned->data(), owner);
}

void bind_processes(py::module_& module);
void bind_chains(py::module_& module);
void bind_families(py::module_& module);
void bind_mixtures(py::module_& module);
void bind_tables(py::module_& module);
void bind_features(py::module_& module);
void bind_franchise(py::module_& module);

}  // namespace dimmix::bindings
