// What every chain on a family's rows does with its clusters.
#pragma once

#include <vector>

#include "dimmix/chain/archive.hpp"
#include "dimmix/chain/draws.hpp"
#include "dimmix/family/family.hpp"

namespace dimmix {

struct Cluster {
  std::vector<double> statistics;
  std::vector<double> parameters;

  /// With the statistics of no rows, and room for parameters.
  static Cluster blank(const Family& family);

  [[nodiscard]] double size() const { return statistics[0]; }

  /// Of its rows, with the parameters summed out if the family is conjugate, and else jointly.
  [[nodiscard]] double log_density(const Family& family) const;
  /// Appends the parameters, in their stored form.
  void add_to(Snapshot& snapshot, const Family& family) const;
};

void add_traces(const Family& family, std::vector<Trace>& traces);

/// The family's own state: its hyperparameters and latent values.
void archive_family(Archive& archive, Family& family);

/// One array, such as the parameters, of each cluster in `chosen`, end to end.
void archive_clusters(Archive& archive, const std::string& name, std::span<Cluster> slots,
                      std::span<const Label> chosen, std::vector<double> Cluster::* array);

}  // namespace dimmix
