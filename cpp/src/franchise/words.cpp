#include "dimmix/franchise/words.hpp"

#include <algorithm>

#include "dimmix/random/variates.hpp"

namespace dimmix {

WordEmissions::WordEmissions(std::shared_ptr<const Corpus> corpus, double smoothing,
                             std::optional<GammaPrior> hyperprior)
    : corpus_(std::move(corpus)), smoothing_(smoothing, hyperprior, "the topics' concentration") {
  require(most_dishes() >= 64, "a topic model takes at most ", kMostCells / 64, " words; got ",
          corpus_->n_words);
}

std::unique_ptr<Emissions> WordEmissions::clone() const {
  return std::make_unique<WordEmissions>(*this);
}

Index WordEmissions::most_dishes() const {
  return std::min<Index>(kMostCells / corpus_->n_words, 65'536);
}

std::vector<Label> WordEmissions::first_labels(Index most, Index chain, Generator& rng) {
  // Spare topics merge more readily than missing ones appear, so chains start with plenty.
  constexpr std::array kSpread{1.0, 0.5, 1.5, 0.75};
  const double plenty = std::min({std::sqrt(n_items()) * 0.4, 1.0 * corpus_->n_words, 128.0});
  const Index count = std::clamp<Index>(std::lround(plenty * kSpread[chain % 4]), 1,
                                        std::min(most, most_dishes() / 2));
  std::vector<Label> labels(n_items());
  for (Label& label : labels) label = static_cast<Label>(uniform_index(rng, count));
  return labels;
}

void WordEmissions::assign(std::span<const Label> labels, Index n_slots, Generator& /*rng*/) {
  count(labels, n_slots);
  work += 5 * static_cast<double>(n_items());
}

void WordEmissions::count(std::span<const Label> labels, Index n_slots) {
  std::vector<std::int32_t> frequencies(corpus_->n_words);
  for (const std::int32_t word : corpus_->words) ++frequencies[word];
  reaching_.assign(std::ranges::max(frequencies) + 1, 0);
  sides_.counts.resize(corpus_->n_words);
  stride_ = 0;
  counts_ = Buffer<std::int32_t>();
  totals_.clear();
  widen(n_slots);
  for (Row item = 0; item < n_items(); ++item) add(item, labels[item], 1);
}

void WordEmissions::widen(Index n_slots) {
  if (n_slots <= stride_) return;
  require(n_slots <= most_dishes(), "the chain has passed the limit of ", most_dishes(),
          " topics for this many words; use fewer words, or a prior that allows fewer topics");
  const Index stride = padded(n_slots + n_slots / 8);
  Buffer<std::int32_t> counts(corpus_->n_words * stride);
  for (Index word = 0; word < corpus_->n_words; ++word) {
    std::copy_n(counts_.begin() + word * stride_, stride_, counts.begin() + word * stride);
  }
  counts_ = std::move(counts);
  stride_ = stride;
  totals_.resize(stride);
}

void WordEmissions::open(Label dish, Generator& /*rng*/) { widen(dish + 1); }

void WordEmissions::add(Row item, Label dish, std::int32_t change) {
  std::int32_t& cell = counts_[corpus_->words[item] * stride_ + dish];
  reaching_[std::min(cell, cell + change)] += change;
  cell += change;
  totals_[dish] += change;
}

void WordEmissions::move(Items items, Label from, Label to) {
  for (const Row item : items) {
    add(item, from, -1);
    add(item, to, 1);
  }
  work += 5 * static_cast<double>(items.size());
}

Index WordEmissions::draw_labels(Menu& menu, Index first, Index last, Label* labels,
                                 Generator& rng) {
  // Picking a count out of a row costs as much as reading this many in a run.
  constexpr Index kPickingCost = 5;
  constexpr Index kBlock = 1024;
  const Index width = std::ranges::max(menu.offered) + 1;
  const Index n_listed = std::ssize(menu.offered);
  const bool lists = kPickingCost * padded(n_listed) < width;
  if (lists) {
    offered_ = menu.offered;
    offered_.resize(padded(n_listed), offered_.front());
    room(places_, width);
    for (std::int32_t place = 0; place < n_listed; ++place) places_[offered_[place]] = place;
  }
  const kernels::Table& kernels = kernels::active();
  const double cost = 12 + 0.06 * (lists ? kPickingCost * padded(n_listed) : width);
  while (first < last) {
    const Index count = std::min(kBlock, last - first);
    kernels.uniforms(rng(), 0, count, room(uniforms_, kBlock));
    const Index done = kernels.draw_tokens({
        .words = corpus_->words.data() + first,
        .labels = labels + first,
        .uniforms = uniforms_.data(),
        .n_tokens = count,
        .counts = counts_.data(),
        .stride = stride_,
        .totals = totals_.data(),
        .reaching = reaching_.data(),
        .in_document = menu.counts.data(),
        .masses = menu.masses.data(),
        .offered = lists ? offered_.data() : nullptr,
        .places = places_.data(),
        .n_offered = lists ? n_listed : width,
        .smoothing = static_cast<float>(smoothing()),
        .all_smoothing = static_cast<float>(smoothing() * corpus_->n_words),
        .new_weight = static_cast<float>(menu.new_mass / corpus_->n_words),
        .scratch = room(scratch_, 2 * padded(width)),
    });
    work += cost * static_cast<double>(done + 2);
    first += done;
    if (done < count) break;
  }
  return first;
}

void WordEmissions::score(Items items, Label own, std::span<const Label> dishes, Values out) {
  constexpr std::size_t kSafeFactors = 8;
  const Index width = std::ranges::max(dishes) + 1;
  for (const Row item : items) add(item, own, -1);
  products_.assign(width, 1);
  for (std::size_t at = 0; at < items.size(); ++at) {
    const std::int32_t word = corpus_->words[items[at]];
    const std::int32_t* row = &counts_[word * stride_];
    const double above = smoothing() + sides_.counts[word][0]++;
    const double below = smoothing() * corpus_->n_words + static_cast<double>(at);
    for (Index dish = 0; dish < width; ++dish) {
      products_[dish] *= (row[dish] + above) / (totals_[dish] + below);
    }
    if (at % kSafeFactors != kSafeFactors - 1) continue;
    double top = 0;
    for (const Label dish : dishes) top = std::max(top, products_[dish]);
    for (double& product : products_) product *= 1 / top;
  }
  for (const Row item : items) {
    sides_.counts[corpus_->words[item]][0] = 0;
    add(item, own, 1);
  }
  for (std::size_t at = 0; at < dishes.size(); ++at) out[at] = products_[dishes[at]];
  work += static_cast<double>(items.size()) * (20 + 0.8 * width);
}

std::function<double(double)> WordEmissions::log_evidence(std::span<const Label> dishes) const {
  std::vector<std::pair<Index, double>> cells;
  for (Index count = 1; reaching_[count - 1] > 0; ++count) {
    const std::int32_t exactly = reaching_[count - 1] - reaching_[count];
    if (exactly > 0) cells.emplace_back(count, exactly);
  }
  return [this, dishes, cells = std::move(cells)](double smoothing) {
    double sum = 0;
    for (const auto& [count, times] : cells) sum += times * quick_log_rising(smoothing, count);
    for (const Label dish : dishes) {
      sum -= quick_log_rising(smoothing * corpus_->n_words, totals_[dish]);
    }
    return sum;
  };
}

void WordEmissions::update(std::span<const Label> /*labels*/, std::span<const Label> dishes,
                           bool learns, Generator& rng) {
  if (!learns || !smoothing_.is_learned()) return;
  smoothing_.update(log_evidence(dishes), rng);
  work += 600 * static_cast<double>(dishes.size());
}

void WordEmissions::begin_division(Items items) {
  sides_.items = items;
  sides_.n_dealt = 0;
  sides_.totals.fill(smoothing() * corpus_->n_words);
  sides_.evidence = {};
}

std::array<double, 2> WordEmissions::guess_next(Generator& /*rng*/) {
  const auto& counts = sides_.counts[corpus_->words[sides_.items[sides_.n_dealt]]];
  return {(counts[0] + smoothing()) * sides_.totals[1],
          (counts[1] + smoothing()) * sides_.totals[0]};
}

void WordEmissions::deal_next(Label side) {
  auto& counts = sides_.counts[corpus_->words[sides_.items[sides_.n_dealt]]];
  const double all = smoothing() * corpus_->n_words + static_cast<double>(sides_.n_dealt++);
  sides_.evidence.multiply((counts[side] + smoothing()) * all /
                           (sides_.totals[side] * (counts[0] + counts[1] + smoothing())));
  ++counts[side];
  ++sides_.totals[side];
}

double WordEmissions::weigh_division(std::array<Label, 2> /*dishes*/, Generator& /*rng*/) {
  for (const Row item : sides_.items) sides_.counts[corpus_->words[item]] = {};
  return sides_.evidence.log();
}

double WordEmissions::log_joint(std::span<const Label> dishes) {
  return log_evidence(dishes)(smoothing()) + smoothing_.log_prior();
}

void WordEmissions::add_traces(std::vector<Trace>& traces) const {
  if (smoothing_.is_learned()) traces.push_back({"concentration"});
}

void WordEmissions::observe(Values out) const {
  if (smoothing_.is_learned()) out[0] = smoothing();
}

void WordEmissions::describe(std::span<const Label> /*dishes*/, Snapshot& snapshot) const {
  snapshot.hyperparameters = {smoothing()};
}

void WordEmissions::archive(Archive& archive, std::span<const Label> labels,
                            std::span<const Label> /*dishes*/, Index n_slots) {
  smoothing_.archive(archive, "smoothing");
  if (archive.is_restoring()) count(labels, n_slots);
}

}  // namespace dimmix
