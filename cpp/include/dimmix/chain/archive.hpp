#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "dimmix/core/error.hpp"
#include "dimmix/core/types.hpp"
#include "dimmix/random/generator.hpp"

namespace dimmix {

/// A chain's state as named arrays: plain data, with no byte layout of its own.
using Field =
    std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::int32_t>>;
using Fields = std::map<std::string, Field>;

/// Carries values into Fields or out of them, so that one function both saves and restores.
class Archive {
 public:
  /// No run gets so far, and sums and small multiples of such a count cannot overflow.
  static constexpr Index kMostCount = Index{1} << 53;

  static Archive saving(Fields& fields) { return {&fields, nullptr}; }
  static Archive restoring(const Fields& fields) { return {nullptr, &fields}; }

  [[nodiscard]] bool is_restoring() const { return source_ != nullptr; }

  template <class Item>
  void field(const std::string& name, std::vector<Item>& items) {
    using Stored = std::vector<std::conditional_t<
        std::is_floating_point_v<Item>, double,
        std::conditional_t<sizeof(Item) == sizeof(std::int32_t), std::int32_t, std::int64_t>>>;
    if (!is_restoring()) {
      (*target_)[name] = Stored(items.begin(), items.end());
      return;
    }
    const auto found = source_->find(name);
    const auto* stored = found == source_->end() ? nullptr : std::get_if<Stored>(&found->second);
    check(stored != nullptr, name);
    if constexpr (std::is_floating_point_v<Item>) {
      check(std::ranges::none_of(*stored, [](double value) { return std::isnan(value); }), name);
    }
    items.assign(stored->begin(), stored->end());
  }

  template <class Item>
    requires std::is_arithmetic_v<Item>
  void field(const std::string& name, Item& item) {
    std::vector<Item> items{item};
    field(name, items);
    check(items.size() == 1, name);
    item = items.front();
  }

  void field(const std::string& name, Generator& rng);
  /// A whole number from 0 to `most`.
  void count(const std::string& name, Index& value, Index most = kMostCount);
  /// As many finite numbers as `values` holds now.
  void finite(const std::string& name, Values values);
  /// A finite number that is not negative.
  void amount(const std::string& name, double& value);

  static void check(bool is_sound, const std::string& name) {
    require(is_sound, "the stored chain is damaged or is of another model: see its '", name, "'");
  }

 private:
  Archive(Fields* target, const Fields* source) : target_(target), source_(source) {}

  Fields* target_;
  const Fields* source_;
};

}  // namespace dimmix
