// The posterior of a tiny mixture, from the generative model alone: urns for the labels, and
// quadrature for all that is continuous.
#pragma once

#include <functional>
#include <optional>

#include "mixture/harness.hpp"

namespace harness {

struct Process {
  std::string name;
  /// The prior on S, as the library takes it and mass by mass. Both are empty for a restaurant.
  std::optional<CountPrior> prior = {};
  std::map<int, double> masses = {};
  double concentration = 1;
  double discount = 0;
  bool dynamic = false;
  std::optional<GammaPrior> hyperprior = {};

  [[nodiscard]] PartitionPrior build() const {
    using Gamma = PartitionPrior::Gamma;
    return PartitionPrior(prior ? PartitionLaw::finite_mixture(*prior, concentration)
                                : PartitionLaw::dirichlet(concentration, discount),
                          hyperprior,
                          dynamic ? Gamma::divided_among_components : Gamma::fixed_per_component);
  }
};

inline Process geometric(std::string name, double p, double gamma) {
  Process process{std::move(name), CountPrior::geometric(p), {}, gamma};
  for (int s = 1; std::pow(1 - p, s) > 1e-9; ++s) process.masses[s] = p * std::pow(1 - p, s - 1);
  return process;
}

inline Process tabled(std::string name, const std::map<int, double>& masses, double gamma) {
  std::vector<double> counts;
  std::vector<double> logs;
  for (const auto& [count, mass] : masses) {
    counts.push_back(count);
    logs.push_back(std::log(mass));
  }
  return {std::move(name), CountPrior::table(counts, logs), masses, gamma};
}

inline Process restaurant(std::string name, double alpha, double discount = 0) {
  return {.name = std::move(name), .concentration = alpha, .discount = discount};
}

inline Process dynamic(Process process) {
  process.dynamic = true;
  return process;
}

inline Process learned(Process process, double shape, double rate) {
  process.hyperprior = {shape, rate};
  return process;
}

/// The labels as digits, with clusters numbered from 1 in order of appearance.
template <class Labels>
Event partition_event(const Labels& labels) {
  std::vector<int> seen;
  int digits = 0;
  for (const int label : labels) {
    if (std::ranges::count(seen, label) == 0) seen.push_back(label);
    digits = 10 * digits + static_cast<int>(std::ranges::find(seen, label) - seen.begin()) + 1;
  }
  return {'P', digits};
}

/// Large counts are pooled by powers of 2.
inline Event components_event(double s) {
  return {'S', static_cast<int>(s < 8 ? s : std::exp2(std::floor(std::log2(s))))};
}

inline Event concentration_event(double value) {
  return {'C', static_cast<int>(std::floor(2 * std::log(value)))};
}

/// The chance that rows which arrive one by one are seated so. `s` is 0 for a restaurant.
inline double seating_chance(const Process& process, const std::vector<int>& labels, int s,
                             double concentration) {
  const double gamma = process.dynamic ? concentration / s : concentration;
  std::array<double, 8> sizes{};
  double chance = 1;
  int t = 0;
  for (int row = 0; row < std::ssize(labels); ++row) {
    const double size = sizes[labels[row]]++;
    if (s > 0) {
      chance *= (size > 0 ? size + gamma : std::max(s - t, 0) * gamma) / (row + s * gamma);
    } else if (row > 0) {
      chance *= (size > 0 ? size - process.discount : concentration + t * process.discount) /
                (row + concentration);
    }
    t += size == 0;
  }
  return chance;
}

/// Values of the concentration, with their prior weights.
inline std::map<double, double> concentration_grid(const Process& process) {
  if (!process.hyperprior) return {{process.concentration, 1}};
  std::map<double, double> grid;
  for (int cell = -14 * 32; cell < 7 * 32; ++cell) {
    const double value = std::exp((cell + 0.5) / 32);
    grid[value] =
        std::pow(value, process.hyperprior->shape) * std::exp(-process.hyperprior->rate * value);
  }
  return grid;
}

/// `evidence[subset]` is the marginal likelihood of the rows whose bits are set in `subset`.
inline Chances enumerate(const Process& process, int n, const std::vector<double>& evidence) {
  const auto masses = process.prior ? process.masses : std::map<int, double>{{0, 1}};
  const auto grid = concentration_grid(process);
  Chances chances;
  double total = 0;
  for (const std::vector<int>& labels : checks::partitions(n)) {
    std::vector<int> subsets(std::ranges::max(labels) + 1);
    for (int row = 0; row < n; ++row) subsets[labels[row]] |= 1 << row;
    double likelihood = 1;
    for (const int subset : subsets) likelihood *= evidence[subset];
    double sum = 0;
    for (const auto& [value, weight] : grid) {
      for (const auto& [s, mass] : masses) {
        const double joint = weight * mass * likelihood * seating_chance(process, labels, s, value);
        if (process.prior) chances[components_event(s)] += joint;
        if (process.hyperprior) chances[concentration_event(value)] += joint;
        sum += joint;
      }
    }
    chances[partition_event(labels)] += sum;
    for (int t = 1; t <= std::ssize(subsets); ++t) chances[{'T', t}] += sum;
    total += sum;
  }
  for (auto& [event, chance] : chances) chance /= total;
  return chances;
}

/// The event for each T is that there are at least so many clusters.
inline void note_trace(Frequencies& frequencies, const std::string& name, double value) {
  for (int t = 1; name == "n_clusters" && t <= value; ++t) frequencies.note({'T', t});
  if (name == "n_components") frequencies.note(components_event(value));
  if (name == "gamma" || name == "alpha") frequencies.note(concentration_event(value));
}

/// Adds one quadrature point to the evidence of every subset, given each row's likelihood there.
template <class Likelihood>
void add_point(std::vector<double>& evidence, double weight, Index n_rows,
               Likelihood likelihood_of) {
  std::vector<double> products{weight};
  for (Index row = 0; row < n_rows; ++row) {
    const double likelihood = likelihood_of(row);
    for (std::size_t at = 0, size = products.size(); at < size; ++at) {
      products.push_back(products[at] * likelihood);
    }
  }
  evidence.resize(products.size());
  std::ranges::transform(evidence, products, evidence.begin(), std::plus{});
}

/// Runs a schedule on a family's few rows, and compares what it visits with the enumeration.
inline void expect_exact(const Process& process, std::unique_ptr<Family> family,
                         const std::vector<double>& evidence, const Schedule& schedule,
                         Index n_sweeps) {
  const auto n = static_cast<int>(family->n_rows());
  MixtureState state(process.build(), std::move(family), Generator(1));
  Frequencies frequencies(n_sweeps);
  run_sweeps(state, schedule, n_sweeps, [&](const MixtureState& now) {
    frequencies.note(partition_event(std::span(now.labels).first(n)));
    note_trace(frequencies, "n_clusters", static_cast<double>(now.n_clusters()));
    for (const auto& [name, value] : prior_values(now)) note_trace(frequencies, name, value);
    frequencies.next_draw();
  });
  frequencies.expect_to_match(enumerate(process, n, evidence));
}

}  // namespace harness
