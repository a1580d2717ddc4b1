// A saved chain as bytes, for a program that has no store of named arrays of its own.
#pragma once

#include <string>
#include <string_view>

#include "dimmix/chain/archive.hpp"

namespace dimmix {

std::string to_bytes(const Fields& fields);

/// Refuses bytes that are cut short or changed, or are from a machine of the other byte order.
Fields from_bytes(std::string_view bytes);

}  // namespace dimmix
