#include "dimmix/mixture/state.hpp"

#include <algorithm>
#include <numeric>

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

Label MixtureState::acquire() {
  if (free_.empty()) {
    slots_.push_back(Cluster::blank(*family));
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

void MixtureState::lay_out(std::span<const Label> numbers) {
  n_rows = std::ssize(numbers);
  std::ranges::copy(numbers, labels.begin());
  slots_.assign(*std::ranges::max_element(numbers) + 1, Cluster::blank(*family));
  free_.clear();
  occupied.resize(slots_.size());
  std::iota(occupied.begin(), occupied.end(), 0);
}

void MixtureState::assign(std::span<const Label> numbers, Workers& workers) {
  lay_out(numbers);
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
    tallies.add_tasks(*family, tasks.size(), slot, statistics);
  }
  work += costs.row * static_cast<double>(n_rows);
}

double MixtureState::log_joint() {
  double sum = prior.log_prob(sizes(), n_rows) + family->log_hyperprior();
  for (const Label slot : occupied) sum += slots_[slot].log_density(*family);
  return sum;
}

void MixtureState::archive(Archive& archive) {
  std::vector<Label> numbers = numbered_labels();
  archive.field("labels", numbers);
  const Index n = std::ssize(numbers);
  const auto is_sound = [&](Label number) { return number >= 0 && number < n; };
  Archive::check(n > 0 && n <= family->n_rows() && std::ranges::all_of(numbers, is_sound),
                 "labels");
  std::vector<double> counts;
  for (const Label number : numbers) ++room(counts, number + 1)[number];
  Archive::check(std::ranges::min(counts) > 0, "labels");
  if (archive.is_restoring()) lay_out(numbers);
  archive_clusters(archive, "statistics", slots_, occupied, &Cluster::statistics);
  archive_clusters(archive, "parameters", slots_, occupied, &Cluster::parameters);
  const auto size_of = [&](Label slot) { return slots_[slot].size(); };
  Archive::check(std::ranges::equal(occupied, counts, {}, size_of), "statistics");
  archive.field("generator", rng);
  archive.amount("work", work);
  archive_family(archive, *family);
  prior.archive(archive, n_clusters());
}

}  // namespace dimmix
