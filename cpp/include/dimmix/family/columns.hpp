#pragma once

#include "dimmix/family/family.hpp"

namespace dimmix {

/// The product of families that hold different columns of the same rows: within a cluster they are
/// independent. Its stored form, hyperparameters, latent values and simulated rows are theirs, end
/// to end. Traces that would share a name get their family's position added: "mean_precision_2".
std::unique_ptr<Family> make_columns(std::vector<std::unique_ptr<Family>> families);

}  // namespace dimmix
