// Counts are doubles here, since a draw from a wide prior can pass any integer type.
#pragma once

#include "dimmix/random/generator.hpp"

namespace dimmix::count_family {

double binomial_variate(Generator& rng, double trials, double chance);
double poisson_variate(Generator& rng, double mean);

}  // namespace dimmix::count_family
