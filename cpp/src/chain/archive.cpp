#include "dimmix/chain/archive.hpp"

namespace dimmix {

void Archive::field(const std::string& name, Generator& rng) {
  std::vector<std::uint64_t> words(rng.state().begin(), rng.state().end());
  field(name, words);
  // From a state of zeros, the generator would give nothing but zeros.
  check(words.size() == rng.state().size() && std::ranges::max(words) > 0, name);
  std::ranges::copy(words, rng.state().begin());
}

void Archive::count(const std::string& name, Index& value, Index most) {
  field(name, value);
  check(value >= 0 && value <= most, name);
}

void Archive::finite(const std::string& name, Values values) {
  std::vector<double> stored(values.begin(), values.end());
  field(name, stored);
  const auto is_finite = [](double value) { return std::isfinite(value); };
  check(stored.size() == values.size() && std::ranges::all_of(stored, is_finite), name);
  std::ranges::copy(stored, values.begin());
}

void Archive::amount(const std::string& name, double& value) {
  finite(name, {&value, 1});
  check(value >= 0, name);
}

}  // namespace dimmix
