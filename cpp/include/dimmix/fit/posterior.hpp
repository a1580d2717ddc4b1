#pragma once

#include "dimmix/chain/draws.hpp"

namespace dimmix {

/// The draws of several chains on one model. After a cancelled run, their lengths may differ.
struct Posterior {
  std::vector<Draws> chains;

  /// Of all the chains together.
  [[nodiscard]] Index n_draws() const;

  /// The share of draws at each value of a count, such as "n_clusters".
  [[nodiscard]] std::vector<double> pmf(std::string_view name) const;
  [[nodiscard]] double mean(std::string_view name) const;

  /// Split R-hat, without rank normalisation. Well above 1, the chains have not yet mixed. It is 1
  /// for a trace that has one value throughout, so judge "log_joint" as well as the count.
  [[nodiscard]] double r_hat(std::string_view name) const;
};

}  // namespace dimmix
