// All that a program needs to fit the models, to step their chains and to write a family.
#pragma once

#include "dimmix/chain/bytes.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/family/categorical.hpp"
#include "dimmix/family/columns.hpp"
#include "dimmix/family/gaussian.hpp"
#include "dimmix/family/multinomial.hpp"
#include "dimmix/family/poisson.hpp"
#include "dimmix/family/table_family.hpp"
#include "dimmix/fit/clusters.hpp"
#include "dimmix/fit/defaults.hpp"
#include "dimmix/fit/fit.hpp"
#include "dimmix/random/variates.hpp"
#include "dimmix/summary/fitted_features.hpp"
#include "dimmix/summary/fitted_topics.hpp"
