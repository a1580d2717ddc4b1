#include "dimmix/fit/clusters.hpp"

namespace dimmix {
namespace {

/// Evenly from all the chains, with each one's last.
std::vector<const Snapshot*> spaced_snapshots(const Posterior& posterior) {
  constexpr Index kMost = 256;
  std::vector<const Snapshot*> chosen;
  for (const Draws& draws : posterior.chains) {
    require(std::ranges::count(draws.traces, "n_features", &Trace::name) == 0,
            "a feature model does not put its rows in clusters");
    const Index n_kept = std::ssize(draws.snapshots);
    const Index count = std::min(std::max<Index>(kMost / std::ssize(posterior.chains), 1), n_kept);
    for (Index at = 1; at <= count; ++at) {
      chosen.push_back(&draws.snapshots[at * n_kept / count - 1]);
    }
  }
  require(!chosen.empty(), "the posterior has no draws");
  return chosen;
}

}  // namespace

std::vector<Label> estimate_labels(const Posterior& posterior) {
  LabelDraws<Label> draws;
  for (const Snapshot* snapshot : spaced_snapshots(posterior)) draws.emplace_back(snapshot->labels);
  return least_information_loss(draws);
}

Clusters estimate_clusters(const Mixture& model, const Posterior& posterior) {
  const Family& family = model.family();
  std::vector<Label> labels = estimate_labels(posterior);
  require(std::ssize(labels) == family.n_rows(), "the posterior is of another model");

  std::vector<double> weights(std::ranges::max(labels) + 1);
  for (const Label label : labels) ++weights[label];
  for (double& weight : weights) weight /= family.n_rows();

  FittedMixture fitted(std::ssize(weights));
  for (const Snapshot* snapshot : spaced_snapshots(posterior)) {
    Snapshot unlabelled = *snapshot;
    unlabelled.labels = std::vector<Label>();
    fitted.add(std::move(unlabelled), align<Label>(snapshot->labels, labels));
  }

  const std::vector<double> means = fitted.cluster_parameters(*family.clone());
  std::vector<std::vector<double>> parameters;
  for (auto first = means.begin(); first != means.end(); first += family.stored_size()) {
    parameters.emplace_back(first, first + family.stored_size());
  }
  return {std::move(labels), std::move(weights), std::move(parameters), std::move(fitted)};
}

}  // namespace dimmix
