#pragma once

#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace dimmix {

/// Data or settings that no model can use. The message names the cause.
class InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Throws InvalidInput, with `parts` joined as its message.
template <class... Parts>
[[noreturn, gnu::cold]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw InvalidInput(message.str());
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) refuse(parts...);
}

inline void require_between(double value, double low, double high, std::string_view name) {
  require(value >= low && value <= high, name, " must be between ", low, " and ", high, "; got ",
          value);
}

inline void require_positive(double value, std::string_view name) {
  require(value > 0 && std::isfinite(value), name, " must be positive and finite; got ", value);
}

}  // namespace dimmix
