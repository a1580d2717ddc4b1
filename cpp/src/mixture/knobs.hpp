#pragma once
#include <cstdlib>
#define KNOB(name, value) \
  const double name = std::getenv(#name) ? std::atof(std::getenv(#name)) : (value)
