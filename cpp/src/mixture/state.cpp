#include "dimmix/mixture/state.hpp"

#include <algorithm>
#include <cmath>

#include "dimmix/random/variates.hpp"
#include "mixture/tally.hpp"

namespace dimmix {

MixtureState::MixtureState(PartitionPrior partition_prior, std::unique_ptr<Family> emissions,
                           Generator random)
    : prior(std::move(partition_prior)),
      family(std::move(emissions)),
      rng(random),
      labels(padded(family->n_rows()) + kernels::kGroup),
      costs(family->costs()),
      baseline(family->typical_log_density()) {
  family->start_latents(rng);
}

std::span<const Index> MixtureState::sizes() {
  sizes_.clear();
  for (const Label slot : occupied) sizes_.push_back(static_cast<Index>(slots_[slot].size()));
  return sizes_;
}

Cluster MixtureState::blank_cluster() const {
  return {std::vector<double>(family->statistics_size()),
          std::vector<double>(family->parameter_size())};
}

Label MixtureState::acquire() {
  if (free_.empty()) {
    slots_.push_back(blank_cluster());
    return static_cast<Label>(slots_.size() - 1);
  }
  const Label slot = free_.back();
  free_.pop_back();
  return slot;
}

Label MixtureState::acquire_from_prior() {
  const Label slot = acquire();
  family->propose(slots_[slot].statistics, slots_[slot].parameters, rng);
  work += costs.cluster;
  return slot;
}

void MixtureState::release(Label slot) {
  std::ranges::fill(slots_[slot].statistics, 0);
  free_.push_back(slot);
}

void MixtureState::close(Label slot) {
  std::erase(occupied, slot);
  release(slot);
}

void MixtureState::assign(std::span<const Label> numbers, Workers& workers) {
  n_rows = std::ssize(numbers);
  std::ranges::copy(numbers, labels.begin());
  slots_.assign(*std::ranges::max_element(numbers) + 1, blank_cluster());
  free_.clear();
  occupied.resize(slots_.size());
  std::iota(occupied.begin(), occupied.end(), 0);
  recount(workers);
  for (Cluster& cluster : slots_) family->estimate(cluster.statistics, cluster.parameters, rng);
  prior.make_room(n_clusters());
  update_parameters();
}

std::vector<Label> MixtureState::numbered_labels() const {
  std::vector<Label> number_of(slots_.size());
  for (Label number = 0; number < n_clusters(); ++number) number_of[occupied[number]] = number;
  std::vector<Label> numbers(n_rows);
  for (Index row = 0; row < n_rows; ++row) numbers[row] = number_of[labels[row]];
  return numbers;
}

void MixtureState::update_parameters() {
  components_.clear();
  for (const Label slot : occupied) {
    family->update(slots_[slot].statistics, slots_[slot].parameters, rng);
    components_.push_back({slots_[slot].parameters});
  }
  family->update_hyperparameters(components_, rng);
  prior.update(sizes(), n_rows, rng);
  work += 200 + 1.5 * costs.cluster * static_cast<double>(n_clusters() + 1);
}

void MixtureState::update_latents(Workers& workers) {
  const double row_cost = 20 * costs.row;
  components_.clear();
  for (const Cluster& cluster : slots_) components_.push_back({cluster.parameters});
  relabel_incomplete_rows(workers.scratch());
  family->update_latent_law({0, n_rows}, labels.data(), components_, rng);
  const RowTasks tasks(n_rows, row_cost);
  const std::uint64_t key = rng();
  workers.run(tasks.size(), [&](Index task, Scratch& /*scratch*/) {
    Generator random(key, task);
    family->redraw_latents({tasks.first(task), tasks.last(task) - tasks.first(task)}, labels.data(),
                           components_, random);
  });
  work += row_cost * static_cast<double>(n_rows);
  recount(workers);
}

// An imputed cell fits the row's present cluster, and so would hold the row there.
void MixtureState::relabel_incomplete_rows(Scratch& scratch) {
  std::vector<Component> clusters;
  std::vector<double> weights;
  std::vector<Index> position_of(slots_.size());
  for (const Label slot : occupied) {
    position_of[slot] = std::ssize(clusters);
    clusters.push_back({slots_[slot].parameters, -baseline});
    weights.push_back(slots_[slot].size());
  }
  const double offset = prior.join_offset();
  float* scores = scratch.get<float>(n_clusters() * kernels::kGroup);
  std::vector<double> chances(clusters.size());
  for (Index row = 0; row < n_rows; ++row) {
    if (!family->is_incomplete(row) || weights[position_of[labels[row]]] == 1) continue;
    --weights[position_of[labels[row]]];
    family->log_observed_density(clusters, {row, 1}, scores, kernels::kGroup, scratch.inner());
    for (Index at = 0; at < n_clusters(); ++at) chances[at] = scores[at * kernels::kGroup];
    const double top = std::ranges::max(chances);
    for (Index at = 0; at < n_clusters(); ++at) {
      chances[at] = (weights[at] + offset) * std::exp(chances[at] - top);
    }
    const Index chosen = categorical(rng, chances);
    ++weights[chosen];
    labels[row] = occupied[chosen];
    work += static_cast<double>(n_clusters()) * (30 + 8 * costs.row);
  }
}

void MixtureState::recount(Workers& workers) {
  const Index size = family->statistics_size();
  const RowTasks tasks(n_rows, costs.row, most_tally_tasks(n_clusters() + 1, size));
  const Tally tallies(room(partial_statistics_, tasks.size() * n_slots() * size), n_slots(), size);
  workers.run(tasks.size(), [&](Index task, Scratch& scratch) {
    const Index first = tasks.first(task);
    tallies.of_task(task).fill(
        *family, tasks.last(task) - first, [&](Index at) { return first + at; },
        [&](Index at) { return labels[first + at]; }, scratch);
  });
  for (Label slot = 0; slot < n_slots(); ++slot) {
    const Values statistics = slots_[slot].statistics;
    if (statistics[0] != 0) std::ranges::fill(statistics, 0);
    for (Index task = 0; task < tasks.size(); ++task) {
      const Values part = tallies.of_task(task)[slot];
      if (part[0] > 0) family->add(part, statistics);
    }
  }
  work += costs.row * static_cast<double>(n_rows);
}

double MixtureState::log_joint() {
  double sum = prior.log_prob(sizes(), n_rows) + family->log_hyperprior();
  for (const Label slot : occupied) {
    const auto& [statistics, parameters] = slots_[slot];
    sum += family->is_conjugate()
               ? family->log_evidence(statistics, parameters)
               : family->log_prior(parameters) + family->log_likelihood(statistics, parameters);
  }
  return sum;
}

void MixtureState::archive(Archive& archive) {
  std::vector<std::uint64_t> generator(rng.state().begin(), rng.state().end());
  std::vector<Label> numbers = numbered_labels();
  std::vector<double> hyperparameters = family->hyperparameters();
  std::vector<double> latents = family->latents();
  std::vector<double> statistics;
  std::vector<double> parameters;
  for (const Label slot : occupied) {
    std::ranges::copy(slots_[slot].statistics, std::back_inserter(statistics));
    std::ranges::copy(slots_[slot].parameters, std::back_inserter(parameters));
  }
  archive.field("generator", generator);
  archive.field("labels", numbers);
  archive.field("work", work);
  Archive::check(std::isfinite(work) && work >= 0, "work");
  for (const auto& [name, values] : {std::pair{"hyperparameters", &hyperparameters},
                                     {"latents", &latents},
                                     {"statistics", &statistics},
                                     {"parameters", &parameters}}) {
    archive.field(name, *values);
    Archive::check(std::ranges::all_of(*values, [](double x) { return std::isfinite(x); }), name);
  }
  prior.archive(archive);
  if (!archive.is_restoring()) return;

  const Index t = std::ssize(statistics) / family->statistics_size();
  Archive::check(generator.size() == rng.state().size(), "generator");
  Archive::check(t > 0 && std::ssize(parameters) == t * family->parameter_size(), "parameters");
  Archive::check(std::ssize(numbers) <= family->n_rows(), "labels");
  std::vector<double> counts(t);
  for (const Label number : numbers) {
    Archive::check(number >= 0 && number < t, "labels");
    ++counts[number];
  }
  slots_.assign(t, blank_cluster());
  for (Index slot = 0; slot < t; ++slot) {
    auto& [own_statistics, own_parameters] = slots_[slot];
    const auto take = [&](const std::vector<double>& all, std::vector<double>& own) {
      std::copy_n(all.begin() + slot * std::ssize(own), own.size(), own.begin());
    };
    take(statistics, own_statistics);
    take(parameters, own_parameters);
    Archive::check(counts[slot] > 0 && own_statistics[0] == counts[slot], "statistics");
  }
  free_.clear();
  occupied.resize(t);
  std::iota(occupied.begin(), occupied.end(), 0);
  n_rows = std::ssize(numbers);
  std::ranges::copy(numbers, labels.begin());
  std::ranges::copy(generator, rng.state().begin());
  family->set_hyperparameters(hyperparameters);
  family->set_latents(latents);
}

}  // namespace dimmix
