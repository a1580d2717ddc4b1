#include <pybind11/stl.h>

#include "bindings.hpp"
#include "dimmix/chain/chain.hpp"

namespace dimmix::bindings {
namespace {

struct CancelFlag {
  std::atomic<bool> is_set = false;
};

Limits limits_of(std::optional<Index> count, double work, double seconds, Index n_threads,
                 const CancelFlag* cancel) {
  constexpr Index kLabelsPerCall = 2'000'000;  // They take four bytes each until `compact`.
  return {.count = count.value_or(Limits::kUnlimited),
          .work = work,
          .seconds = seconds,
          .labels = kLabelsPerCall,
          .n_threads = n_threads,
          .cancel = cancel != nullptr ? &cancel->is_set : nullptr};
}

template <class Narrow>
py::array narrowed(const std::vector<Label>& labels) {
  return to_array(std::vector<Narrow>(labels.begin(), labels.end()));
}

py::array compact(const std::vector<Label>& labels) {
  const Label highest = labels.empty() ? 0 : std::ranges::max(labels);
  if (highest <= UINT8_MAX) return narrowed<std::uint8_t>(labels);
  return highest <= UINT16_MAX ? narrowed<std::uint16_t>(labels) : narrowed<Label>(labels);
}

py::dict to_python(Snapshot snapshot) {
  return py::dict(py::arg("draw") = snapshot.draw, py::arg("labels") = compact(snapshot.labels),
                  py::arg("weights") = to_array(std::move(snapshot.weights)),
                  py::arg("parameters") = to_array(std::move(snapshot.parameters)),
                  py::arg("hyperparameters") = to_array(std::move(snapshot.hyperparameters)),
                  py::arg("new_share") = snapshot.new_share);
}

py::dict to_python(Draws draws) {
  py::list traces;
  for (Trace& trace : draws.traces) {
    traces.append(py::make_tuple(trace.name, trace.is_count, to_array(std::move(trace.values))));
  }
  py::list snapshots;
  for (Snapshot& snapshot : draws.snapshots) snapshots.append(to_python(std::move(snapshot)));
  return py::dict(py::arg("traces") = traces, py::arg("size_stride") = draws.size_stride,
                  py::arg("size_draws") = to_array(std::move(draws.size_draws)),
                  py::arg("sizes") = to_array(std::move(draws.sizes)),
                  py::arg("snapshot_stride") = draws.snapshot_stride,
                  py::arg("snapshots") = snapshots);
}

py::list trace_kinds(const Chain& chain) {
  py::list kinds;
  for (const Trace& trace : chain.traces()) {
    kinds.append(py::make_tuple(trace.name, trace.is_count));
  }
  return kinds;
}

py::dict save(Chain& chain) {
  py::dict arrays;
  for (auto& [name, field] : chain.save()) {
    arrays[py::str(name)] =
        std::visit([](auto& items) -> py::array { return to_array(std::move(items)); }, field);
  }
  return arrays;
}

void restore(Chain& chain, const std::map<std::string, py::array>& arrays) {
  Fields fields;
  for (const auto& [name, array] : arrays) {
    if (array.dtype().kind() == 'f') {
      fields[name] = to_vector<double>(array);
    } else if (array.itemsize() == sizeof(std::int32_t)) {
      fields[name] = to_vector<std::int32_t>(array);
    } else {
      fields[name] = to_vector<std::int64_t>(array);
    }
  }
  chain.restore(fields);
}

}  // namespace

void bind_chains(py::module_& module) {
  py::module_ chains = module.def_submodule("chains", "What every model's chain can do.");
  chains.def("kernels", [] { return kernels::active().name; });
  py::class_<CancelFlag>(chains, "CancelFlag").def(py::init()).def("set", [](CancelFlag& flag) {
    flag.is_set = true;
  });
  py::class_<Limits>(chains, "Limits")
      .def(py::init(&limits_of), py::arg("count") = py::none(), py::arg("work") = kInfinity,
           py::arg("seconds") = kInfinity, py::arg("n_threads") = 1, py::arg("cancel") = nullptr,
           py::keep_alive<1, 6>());
  py::class_<Chain>(chains, "Chain")
      .def("warm_up",
           [](Chain& chain, const Limits& limits) {
             return to_array(without_gil([&] { return chain.warm_up(limits); }));
           })
      .def("sample",
           [](Chain& chain, const Limits& limits, Index thin) {
             return to_python(without_gil([&] { return chain.sample(limits, thin); }));
           })
      .def("save", &save)
      .def("restore", &restore)
      .def_property_readonly("traces", &trace_kinds)
      .def_property_readonly("is_searching", &Chain::is_searching)
      .def_property_readonly("is_settled", &Chain::is_settled)
      .def_property_readonly("n_warmup_sweeps", &Chain::n_warmup_sweeps)
      .def_property_readonly("n_draws", &Chain::n_draws)
      .def_property_readonly("work", &Chain::work);
}

}  // namespace dimmix::bindings
