#include "dimmix/family/cluster.hpp"

#include <algorithm>
#include <iterator>

namespace dimmix {

Cluster Cluster::blank(const Family& family) {
  return {std::vector<double>(family.statistics_size()),
          std::vector<double>(family.parameter_size())};
}

double Cluster::log_density(const Family& family) const {
  return family.is_conjugate()
             ? family.log_evidence(statistics, parameters)
             : family.log_prior(parameters) + family.log_likelihood(statistics, parameters);
}

void Cluster::add_to(Snapshot& snapshot, const Family& family) const {
  snapshot.parameters.resize(snapshot.parameters.size() + family.stored_size());
  family.store(parameters, Values(snapshot.parameters).last(family.stored_size()));
}

void add_traces(const Family& family, std::vector<Trace>& traces) {
  for (std::string& name : family.traced_names()) traces.push_back({std::move(name)});
}

void archive_family(Archive& archive, Family& family) {
  std::vector<double> hyperparameters = family.hyperparameters();
  std::vector<double> latents = family.latents();
  archive.finite("hyperparameters", hyperparameters);
  archive.finite("latents", latents);
  if (!archive.is_restoring()) return;
  family.set_hyperparameters(hyperparameters);
  family.set_latents(latents);
}

void archive_clusters(Archive& archive, const std::string& name, std::span<Cluster> slots,
                      std::span<const Label> chosen, std::vector<double> Cluster::* array) {
  std::vector<double> all;
  for (const Label slot : chosen) std::ranges::copy(slots[slot].*array, std::back_inserter(all));
  archive.finite(name, all);
  auto next = all.cbegin();
  for (const Label slot : chosen) {
    std::vector<double>& own = slots[slot].*array;
    next = std::ranges::copy_n(next, std::ssize(own), own.begin()).in;
  }
}

}  // namespace dimmix
