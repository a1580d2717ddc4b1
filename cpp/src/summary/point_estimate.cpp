#include "dimmix/summary/point_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "dimmix/core/buffer.hpp"
#include "summary/count_clusters.hpp"

namespace dimmix {
namespace {

constexpr Index kSpareClusters = 4;
constexpr double kMostCells = 1 << 24;
constexpr double kNegligible = 1e-9;

/// Rows that share a cluster in every draw, and so can move as one.
struct Groups {
  Index n_draws = 0;
  /// The clusters of all draws are numbered in one sequence; draw m's start at `firsts[m]`.
  std::vector<Label> firsts;
  std::vector<Row> of_row;
  std::vector<Row> sizes;
  /// Group by draw.
  std::vector<Label> clusters;
  /// x log x, for every count.
  std::vector<double> entropy;

  [[nodiscard]] std::span<const Label> clusters_of(Index group) const {
    return std::span(clusters).subspan(group * n_draws, n_draws);
  }
};

template <class Item>
Groups group_rows(const LabelDraws<Item>& draws) {
  const auto n = std::ssize(draws.front());
  Groups groups;
  groups.n_draws = std::ssize(draws);
  groups.firsts = {0};
  std::vector<std::uint64_t> hashes(n);
  for (const auto& draw : draws) {
    groups.firsts.push_back(groups.firsts.back() + static_cast<Label>(count_clusters(draw)));
    for (Index row = 0; row < n; ++row) {
      const std::uint64_t mixed = (hashes[row] + draw[row] + 1) * 0x9e3779b97f4a7c15;
      hashes[row] = mixed ^ (mixed >> 32);
    }
  }
  std::unordered_map<std::uint64_t, Row> numbers;
  groups.of_row.reserve(n);
  for (Index row = 0; row < n; ++row) {
    const auto [entry, is_new] = numbers.try_emplace(hashes[row], static_cast<Row>(numbers.size()));
    groups.of_row.push_back(entry->second);
    ++room(groups.sizes, entry->second + 1)[entry->second];
    for (Index draw = 0; is_new && draw < groups.n_draws; ++draw) {
      groups.clusters.push_back(groups.firsts[draw] + draws[draw][row]);
    }
  }
  groups.entropy.resize(n + 1);
  for (Index count = 2; count <= n; ++count) groups.entropy[count] = count * std::log(count);
  return groups;
}

/// A partition of the groups, with its overlaps with every cluster of every draw.
class Candidate {
 public:
  Candidate(const Groups& groups, Index draw)
      : groups_(&groups),
        width_(groups.firsts[draw + 1] - groups.firsts[draw] + kSpareClusters),
        labels_(groups.sizes.size()),
        sizes_(width_),
        overlaps_(groups.firsts.back() * width_) {
    for (Index group = 0; group < std::ssize(labels_); ++group) {
      place(group, groups.clusters_of(group)[draw] - groups.firsts[draw], 1);
    }
  }

  /// The number of rows times the expected variation of information, up to a constant.
  [[nodiscard]] double loss() const {
    const auto total = [&](const std::vector<Row>& counts) {
      double sum = 0;
      for (const Row count : counts) sum += groups_->entropy[count];
      return sum;
    };
    return total(sizes_) - per_draw() * total(overlaps_);
  }

  void improve() {
    constexpr int kMostPasses = 20;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      const bool moved = move_groups();
      if (!merge_clusters() && !moved) break;
    }
    dissolve_unseen();
  }

  [[nodiscard]] std::vector<Label> row_labels() const {
    std::vector<Label> labels;
    labels.reserve(groups_->of_row.size());
    for (const Row group : groups_->of_row) labels.push_back(labels_[group]);
    return labels;
  }

 private:
  [[nodiscard]] double per_draw() const { return 2.0 / static_cast<double>(groups_->n_draws); }
  [[nodiscard]] double joining(Row first, Row second) const {
    const auto& entropy = groups_->entropy;
    return entropy[first + second] - entropy[first] - entropy[second];
  }

  void place(Index group, Label label, Row sign) {
    const Row size = sign * groups_->sizes[group];
    labels_[group] = label;
    sizes_[label] += size;
    for (const Label cluster : groups_->clusters_of(group))
      overlaps_[cluster * width_ + label] += size;
  }

  /// What the group adds to the loss by being in `label` rather than alone.
  [[nodiscard]] double cost(Index group, Label label) const {
    const Row size = groups_->sizes[group];
    const Row counted = label == labels_[group] ? size : 0;
    double shared = 0;
    for (const Label cluster : groups_->clusters_of(group)) {
      shared += joining(overlaps_[cluster * width_ + label] - counted, size);
    }
    return joining(sizes_[label] - counted, size) - per_draw() * shared;
  }

  /// For each cluster of each draw, our cluster that holds most of it.
  [[nodiscard]] std::vector<Label> find_homes() const {
    std::vector<Label> homes(groups_->firsts.back());
    for (Index cluster = 0; cluster < std::ssize(homes); ++cluster) {
      const auto row = std::span(overlaps_).subspan(cluster * width_, width_);
      homes[cluster] = static_cast<Label>(std::ranges::max_element(row) - row.begin());
    }
    return homes;
  }

  /// A row that is torn between three or more clusters loses least by standing alone, though no
  /// draw has it so. Counting it as a cluster would mislead, so it joins the best real one.
  void dissolve_unseen() {
    std::vector<Index> sightings(width_);
    for (const Label home : find_homes()) ++sightings[home];
    const auto is_seen = [&](Label label) { return 10 * sightings[label] > groups_->n_draws; };
    for (Index group = 0; group < std::ssize(labels_); ++group) {
      if (is_seen(labels_[group])) continue;
      std::pair best{kInfinity, labels_[group]};
      for (Label label = 0; label < width_; ++label) {
        if (is_seen(label)) best = std::min(best, {cost(group, label), label});
      }
      place(group, labels_[group], -1);
      place(group, best.second, 1);
    }
  }

  bool move_groups() {
    // A group can gain only in a cluster that is the home of one of its draws' clusters, or alone.
    const std::vector<Label> homes = find_homes();
    std::vector<Index> last_tried_by(width_, -1);
    bool moved = false;
    for (Index group = 0; group < std::ssize(labels_); ++group) {
      const Label own = labels_[group];
      std::pair best{cost(group, own) - kNegligible, own};
      last_tried_by[own] = group;
      for (const Label cluster : groups_->clusters_of(group)) {
        const Label home = homes[cluster];
        if (std::exchange(last_tried_by[home], group) == group) continue;
        best = std::min(best, {cost(group, home), home});
      }
      if (best.first > 0) {
        const auto empty = std::ranges::find(sizes_, 0);
        if (empty != sizes_.end()) best.second = static_cast<Label>(empty - sizes_.begin());
      }
      if (best.second == own) continue;
      place(group, own, -1);
      place(group, best.second, 1);
      moved = true;
    }
    return moved;
  }

  /// Merges the pairs that gain, best first, each cluster at most once.
  bool merge_clusters() {
    std::unordered_map<Index, double> shared;
    std::vector<Label> present;
    for (Index cluster = 0; cluster < groups_->firsts.back(); ++cluster) {
      const Row* counts = &overlaps_[cluster * width_];
      present.clear();
      for (Label label = 0; label < width_; ++label) {
        if (counts[label] == 0) continue;
        for (const Label other : present) {
          shared[other * width_ + label] += joining(counts[other], counts[label]);
        }
        present.push_back(label);
      }
    }
    std::vector<std::pair<double, Index>> gains;
    for (const auto& [pair, sum] : shared) {
      const double change =
          joining(sizes_[pair / width_], sizes_[pair % width_]) - per_draw() * sum;
      if (change < -kNegligible) gains.emplace_back(change, pair);
    }
    std::ranges::sort(gains);
    std::vector<Label> target(width_, -1);
    for (const auto& [change, pair] : gains) {
      const auto kept = static_cast<Label>(pair / width_);
      if (target[kept] < 0 && target[pair % width_] < 0)
        target[kept] = target[pair % width_] = kept;
    }
    for (Index group = 0; group < std::ssize(labels_); ++group) {
      const Label own = labels_[group];
      if (target[own] < 0 || target[own] == own) continue;
      place(group, own, -1);
      place(group, target[own], 1);
    }
    return !gains.empty();
  }

  const Groups* groups_;
  Index width_;
  std::vector<Label> labels_;
  std::vector<Row> sizes_;
  /// Draws' cluster by own cluster.
  std::vector<Row> overlaps_;
};

template <class Item>
std::vector<Label> by_falling_size(std::span<const Item> labels) {
  // Ties go to the cluster that appears first.
  std::vector<std::pair<Row, Index>> keys(count_clusters(labels));
  for (Index row = std::ssize(labels) - 1; row >= 0; --row) {
    keys[labels[row]] = {keys[labels[row]].first - 1, row};
  }
  std::vector<Label> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Label label) { return keys[label]; });
  std::vector<Label> rank(order.size());
  for (Label at = 0; at < std::ssize(order); ++at) rank[order[at]] = at;
  std::vector<Label> ranked(labels.size());
  std::ranges::transform(labels, ranked.begin(), [&](Item label) { return rank[label]; });
  return ranked;
}

}  // namespace

template <class Item>
std::vector<Label> least_information_loss(const LabelDraws<Item>& draws) {
  require(!draws.empty() && !draws.front().empty(), "a point estimate needs at least one draw");
  double widest = 0;
  for (const auto& draw : draws) {
    require(draw.size() == draws.front().size(), "the draws label different numbers of rows");
    widest = std::max<double>(widest, count_clusters(draw) + kSpareClusters);
  }
  // With very many clusters or rows, the overlaps fit in memory only for some of the draws.
  const double cells = std::max(widest * widest, 2 * static_cast<double>(draws.front().size()));
  const auto n_used =
      static_cast<Index>(std::min<double>(draws.size(), std::max(kMostCells / cells, 16.0)));
  if (n_used * widest * widest > 4 * kMostCells) return by_falling_size(draws.back());
  LabelDraws<Item> used;
  for (Index at = 0; at < n_used; ++at) used.push_back(draws[at * std::ssize(draws) / n_used]);
  const Groups groups = group_rows(used);

  // Merges are easier to find than splits, so the starts are the best draws and the finest.
  constexpr double kWorkOfStarts = 1e7;
  const auto n_tried = static_cast<Index>(std::clamp<double>(
      kWorkOfStarts / (groups.clusters.size() + n_used * widest * widest), 4, 32));
  std::vector<std::pair<double, Index>> losses;
  for (Index draw = 0; draw < n_used; draw += std::max<Index>(n_used / n_tried, 1)) {
    losses.emplace_back(Candidate(groups, draw).loss(), draw);
  }
  std::ranges::sort(losses);
  const auto width_of = [&](const auto& tried) {
    return groups.firsts[tried.second + 1] - groups.firsts[tried.second];
  };
  const auto finest = *std::ranges::max_element(losses, {}, width_of);
  losses.resize(std::min<Index>(std::ssize(losses), n_tried / 8 + 1));
  if (std::ranges::count(losses, finest) == 0) losses.push_back(finest);

  std::pair<double, std::vector<Label>> best{kInfinity, {}};
  for (const auto& [loss, draw] : losses) {
    Candidate candidate(groups, draw);
    candidate.improve();
    if (candidate.loss() < best.first) best = {candidate.loss(), candidate.row_labels()};
  }
  return by_falling_size<Label>(best.second);
}

template std::vector<Label> least_information_loss(const LabelDraws<std::uint8_t>&);
template std::vector<Label> least_information_loss(const LabelDraws<std::uint16_t>&);
template std::vector<Label> least_information_loss(const LabelDraws<Label>&);

}  // namespace dimmix
