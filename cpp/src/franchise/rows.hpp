#pragma once

#include "dimmix/family/family.hpp"
#include "dimmix/franchise/emissions.hpp"

namespace dimmix {

/// Rows from any family, whose parameters are kept. The rows must be in the order of their groups.
std::unique_ptr<Emissions> row_emissions(std::unique_ptr<Family> family);

}  // namespace dimmix
