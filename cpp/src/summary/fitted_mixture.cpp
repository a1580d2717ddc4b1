#include "dimmix/summary/fitted_mixture.hpp"

#include <algorithm>
#include <array>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/mixture/atoms.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

/// A weighted sum of densities that owns its parameters.
class DensitySum {
 public:
  explicit DensitySum(const Family& family)
      : family_(family), baseline_(family.typical_log_density()) {}

  void add(std::vector<double> parameters, double weight) {
    if (weight <= 0) return;
    components_.push_back(
        {parameters_.emplace_back(std::move(parameters)), std::log(weight) - baseline_});
  }

  void score(Values out, Workers& workers) const {
    std::ranges::fill(out, -kInfinity);
    if (components_.empty()) return;
    const auto cost = static_cast<double>(components_.size()) * family_.costs().density;
    const RowTasks tasks(std::ssize(out), cost);
    workers.run(tasks.size(), [&](Index task, Scratch& scratch) {
      score_rows(family_, components_, tasks.first(task), tasks.last(task), scratch,
                 [&](Index row, const kernels::Scores& scores) {
                   float* sums = scratch.get<float, 1>(padded(scores.n_rows));
                   kernels::active().log_sum(scores, sums);
                   for (Index at = 0; at < scores.n_rows; ++at)
                     out[row + at] = sums[at] + baseline_;
                 });
    });
  }

 private:
  const Family& family_;
  double baseline_;
  std::vector<std::vector<double>> parameters_;
  std::vector<Component> components_;
};

ConstValues stored_parameters(const Family& family, const Snapshot& draw, Index cluster) {
  const Index size = family.stored_size();
  require(draw.parameters.size() == size * draw.weights.size(),
          "a draw's parameters are of another family");
  return ConstValues(draw.parameters).subspan(cluster * size, size);
}

void add_prior_predictive(const Family& family, double log_weight, Values out, Workers& workers) {
  const double baseline = family.typical_log_density();
  const RowTasks tasks(std::ssize(out), 30 + family.costs().row, 16);
  workers.run(tasks.size(), [&](Index task, Scratch& /*scratch*/) {
    const auto predictive = family.predictive();
    predictive->set_cluster(1, std::vector<double>(family.statistics_size()));
    const std::array<Label, Predictive::kWindow> elsewhere{};
    std::array<float, Predictive::kWindow> scores{};
    for (Index row = tasks.first(task); row < tasks.last(task); row += Predictive::kWindow) {
      const Index count = std::min(Predictive::kWindow, tasks.last(task) - row);
      predictive->set_window({row, count});
      predictive->score(1, elsewhere.data(), -baseline, -baseline, scores.data());
      for (Index at = 0; at < count; ++at) {
        out[row + at] = log_add(out[row + at], log_weight + baseline + scores[at]);
      }
    }
  });
}

}  // namespace

void FittedMixture::add(Snapshot draw, Alignment alignment) {
  const auto t = std::ssize(draw.weights);
  const auto all_below = [](const std::vector<Label>& labels, Index bound) {
    return std::ranges::all_of(labels, [&](Label label) { return label >= 0 && label < bound; });
  };
  require(t > 0 && std::ssize(alignment.homes) == t && std::ssize(alignment.sizes) == t &&
              std::ssize(alignment.hosts) == n_clusters_ &&
              std::ssize(alignment.agreement) == n_clusters_ &&
              all_below(alignment.homes, n_clusters_) && all_below(alignment.hosts, t),
          "a draw does not match its alignment");
  draw.labels = {};
  draws_.push_back({std::move(draw), std::move(alignment)});
}

std::vector<double> FittedMixture::parameters_of(const Family& family, const Aligned& aligned,
                                                 Index cluster) const {
  std::vector<double> parameters(family.parameter_size());
  family.restore(stored_parameters(family, aligned.draw, cluster), parameters);
  return parameters;
}

// Where a draw cuts one of the estimate's clusters in pieces, their moments are pooled.
bool FittedMixture::pool_by_home(const Family& family, const Aligned& aligned, Label home,
                                 Values stored) const {
  const auto& [sizes, homes, hosts, agreement] = aligned.alignment;
  if (family.moment_dimension() == 0 || std::ranges::count(homes, home) < 2) return false;
  std::vector<double> pooled(family.statistics_size());
  std::vector<double> part(pooled);
  for (Index cluster = 0; cluster < std::ssize(homes); ++cluster) {
    if (homes[cluster] != home) continue;
    family.expect(parameters_of(family, aligned, cluster), static_cast<double>(sizes[cluster]),
                  part);
    family.add(part, pooled);
  }
  std::vector<double> parameters(family.parameter_size());
  if (!family.match(pooled, parameters)) return false;
  family.store(parameters, stored);
  return true;
}

std::vector<double> FittedMixture::cluster_parameters(Family& family) const {
  const Index size = family.stored_size();
  std::vector<double> averages(n_clusters_ * size);
  std::vector<double> stored(size);
  for (Label cluster = 0; cluster < n_clusters_; ++cluster) {
    double total = 0;
    for (const Aligned& aligned : draws_) {
      family.set_hyperparameters(aligned.draw.hyperparameters);
      if (!pool_by_home(family, aligned, cluster, stored)) {
        const Index host = aligned.alignment.hosts[cluster];
        std::ranges::copy(stored_parameters(family, aligned.draw, host), stored.begin());
      }
      // A draw that fuses this cluster with another then hardly counts.
      const double weight = std::pow(aligned.alignment.agreement[cluster], 8) + 1e-100;
      total += weight;
      for (Index at = 0; at < size; ++at) {
        double& average = averages[cluster * size + at];
        average += weight / total * (stored[at] - average);
      }
    }
  }
  return averages;
}

std::vector<double> FittedMixture::log_joint_densities(Family& family, Index n_threads) const {
  const Index n = family.n_rows();
  const double per_draw = 1 / static_cast<double>(draws_.size());
  std::vector<double> densities((n_clusters_ + 1) * n);
  Workers workers(n_threads);
  for (Label home = 0; home < n_clusters_; ++home) {
    DensitySum sum(family);
    for (const Aligned& aligned : draws_) {
      const Snapshot& draw = aligned.draw;
      for (Index cluster = 0; cluster < std::ssize(draw.weights); ++cluster) {
        if (aligned.alignment.homes[cluster] != home) continue;
        sum.add(parameters_of(family, aligned, cluster),
                per_draw * (1 - draw.new_share) * draw.weights[cluster]);
      }
    }
    sum.score(Values(densities).subspan(home * n, n), workers);
  }
  score_new_cluster(family, Values(densities).last(n), workers);
  return densities;
}

// The prior predictive varies little between draws, so a few stand for the runs that they start.
void FittedMixture::score_new_cluster(Family& family, Values out, Workers& workers) const {
  const bool is_exact = family.predictive() != nullptr;
  const Index n_draws = std::ssize(draws_);
  const Index stride = is_exact ? (n_draws + 15) / 16 : 1;
  std::ranges::fill(out, -kInfinity);
  DensitySum sum(family);
  Generator fixed;
  for (Index first = 0; first < n_draws; first += stride) {
    double weight = 0;
    for (Index at = first; at < std::min(first + stride, n_draws); ++at) {
      weight += draws_[at].draw.new_share / static_cast<double>(n_draws);
    }
    family.set_hyperparameters(draws_[first].draw.hyperparameters);
    if (is_exact) {
      add_prior_predictive(family, std::log(weight), out, workers);
      continue;
    }
    std::vector<double> parameters(family.parameter_size());
    family.draw_for_new_cluster(parameters, fixed);
    sum.add(std::move(parameters), weight);
  }
  if (!is_exact) sum.score(out, workers);
}

FittedMixture::Simulated FittedMixture::simulate(Family& family, Index count,
                                                 Generator& rng) const {
  const Index width = family.row_size();
  require(width > 0, "this family cannot simulate rows");
  std::vector<std::vector<Index>> rows_of_draw(draws_.size());
  for (Index row = 0; row < count; ++row) {
    rows_of_draw[uniform_index(rng, std::ssize(draws_))].push_back(row);
  }
  Simulated simulated{std::vector<double>(count * width), std::vector<Label>(count, -1)};
  const std::vector<double> no_rows(family.statistics_size());
  std::vector<double> fresh(family.parameter_size());
  for (std::size_t at = 0; at < draws_.size(); ++at) {
    const Snapshot& draw = draws_[at].draw;
    family.set_hyperparameters(draw.hyperparameters);
    std::vector<std::vector<double>> parameters(draw.weights.size());
    for (const Index row : rows_of_draw[at]) {
      const Values out = Values(simulated.rows).subspan(row * width, width);
      if (uniform(rng) < draw.new_share) {
        family.propose(no_rows, fresh, rng);
        family.draw_row(fresh, out, rng);
        continue;
      }
      const Index cluster = categorical(rng, draw.weights);
      if (parameters[cluster].empty())
        parameters[cluster] = parameters_of(family, draws_[at], cluster);
      family.draw_row(parameters[cluster], out, rng);
      simulated.labels[row] = draws_[at].alignment.homes[cluster];
    }
  }
  return simulated;
}

}  // namespace dimmix
