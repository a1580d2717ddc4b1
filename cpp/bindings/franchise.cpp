#include "dimmix/franchise/franchise.hpp"

#include <pybind11/stl.h>

#include "dimmix/summary/fitted_topics.hpp"
#include "laws.hpp"

namespace dimmix::bindings {
namespace {

/// The arrays of a SciPy matrix in compressed rows.
struct HeldCounts {
  explicit HeldCounts(const py::object& matrix)
      : starts(matrix.attr("indptr")),
        words(matrix.attr("indices")),
        counts(matrix.attr("data")),
        view{as_span(starts), as_span(words), as_span(counts),
             matrix.attr("shape").cast<std::pair<Index, Index>>().second} {}

  Array<Index> starts;
  Array<std::int32_t> words;
  Array<std::int32_t> counts;
  WordCounts view;
};

template <auto Method>
Array<double> fold_in(const Array<double>& by_word, const Array<double>& masses,
                      const py::object& matrix, Index n_threads) {
  const HeldCounts held(matrix);
  const FittedTopics topics(as_span(by_word), as_span(masses));
  return to_array(without_gil([&] { return (topics.*Method)(held.view, n_threads); }));
}

Array<double> open_weights(PartitionLaw& law, const Array<Index>& pairs) {
  const auto counts = as_span(pairs);
  std::vector<double> weights(counts.size() / 2);
  for (std::size_t at = 0; at < weights.size(); ++at) {
    weights[at] = law.open_weight(counts[2 * at], counts[2 * at + 1]);
  }
  return to_array(std::move(weights));
}

}  // namespace

void bind_franchise(py::module_& module) {
  py::module_ franchise = module.def_submodule("franchise", "HMFM and HDP.");
  py::class_<GroupLaw>(franchise, "GroupLaw")
      .def(py::init([](const PartitionLaw& law, Learned learned) {
        return GroupLaw(law, hyperprior_of(learned));
      }));
  py::class_<FranchiseMoves>(franchise, "Moves")
      .def(py::init<bool, bool, bool, bool, bool>(), py::kw_only(), py::arg("direct") = true,
           py::arg("items") = true, py::arg("tables") = true, py::arg("split_merge") = true,
           py::arg("keeps_lookups") = false);
  py::class_<WordEmissions>(franchise, "Words")
      .def(py::init([](const py::object& matrix, double smoothing, Learned learned) {
        return WordEmissions(std::make_shared<const Corpus>(HeldCounts(matrix).view), smoothing,
                             hyperprior_of(learned));
      }));
  franchise.def("tokens", [](const py::object& matrix) {
    return to_array(std::move(Corpus(HeldCounts(matrix).view).words));
  });
  py::class_<Franchise>(franchise, "Franchise")
      .def_static("of_words",
                  [](const PartitionPrior& top, const GroupLaw& law, const WordEmissions& words,
                     FranchiseMoves moves) { return Franchise(top, law, words, moves); })
      .def_static("of_rows",
                  [](const PartitionPrior& top, const GroupLaw& law, std::unique_ptr<Family> family,
                     const Array<Label>& groups, FranchiseMoves moves) {
                    return Franchise(top, law, std::move(family), as_span(groups), moves);
                  })
      .def("chain", [](const Franchise& model, std::uint64_t seed, Index number) {
        return std::unique_ptr<Chain>(std::make_unique<FranchiseChain>(model, seed, number));
      });
  franchise.def("mixes", &fold_in<&FittedTopics::mixes>);
  franchise.def("log_probabilities", &fold_in<&FittedTopics::log_probabilities>);
  franchise.def("open_weights", &open_weights);
}

}  // namespace dimmix::bindings
