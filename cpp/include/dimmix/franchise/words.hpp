#pragma once

#include <optional>

#include "dimmix/core/buffer.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/franchise/concentration.hpp"
#include "dimmix/franchise/corpus.hpp"
#include "dimmix/franchise/emissions.hpp"

namespace dimmix {

/// Tokens from topics that are Dirichlet(smoothing, ..., smoothing) over the words, and summed out.
class WordEmissions final : public Emissions {
 public:
  /// The limit on the table of counts by word and topic.
  static constexpr Index kMostCells = Index{1} << 30;

  /// The smoothing is the starting value, if it is to be learned.
  WordEmissions(std::shared_ptr<const Corpus> corpus, double smoothing,
                std::optional<GammaPrior> hyperprior = {});

  [[nodiscard]] const Corpus& corpus() const { return *corpus_; }
  [[nodiscard]] double smoothing() const { return smoothing_.value(); }
  /// The tokens in each slot: of one word, and of all.
  [[nodiscard]] const std::int32_t* counts_of(Index word) const { return &counts_[word * stride_]; }
  [[nodiscard]] std::span<const std::int32_t> totals() const { return totals_; }

  [[nodiscard]] std::unique_ptr<Emissions> clone() const override;
  [[nodiscard]] Index n_items() const override { return std::ssize(corpus_->words); }
  [[nodiscard]] bool is_collapsed() const override { return true; }
  [[nodiscard]] Index most_dishes() const override;
  std::vector<Label> first_labels(Index most, Index chain, Generator& rng) override;
  void assign(std::span<const Label> labels, Index n_slots, Generator& rng) override;
  void open(Label dish, Generator& rng) override;
  void move(Items items, Label from, Label to) override;
  Index draw_labels(Menu& menu, Index first, Index last, Label* labels, Generator& rng) override;
  void score(Items items, Label own, std::span<const Label> dishes, Values out) override;
  void update(std::span<const Label> labels, std::span<const Label> dishes, bool learns,
              Generator& rng) override;
  void begin_division(Items items) override;
  std::array<double, 2> guess_next(Generator& rng) override;
  void deal_next(Label side) override;
  double weigh_division(std::array<Label, 2> dishes, Generator& rng) override;
  double log_joint(std::span<const Label> dishes) override;
  void add_traces(std::vector<Trace>& traces) const override;
  void observe(Values out) const override;
  void describe(std::span<const Label> dishes, Snapshot& snapshot) const override;
  [[nodiscard]] Index stored_size() const override { return 0; }
  void archive(Archive& archive, std::span<const Label> labels, std::span<const Label> dishes,
               Index n_slots) override;

 private:
  void count(std::span<const Label> labels, Index n_slots);
  void widen(Index n_slots);
  void add(Row item, Label dish, std::int32_t change);
  /// The log evidence as a function of the smoothing, for the counts as they are now.
  [[nodiscard]] std::function<double(double)> log_evidence(std::span<const Label> dishes) const;

  std::shared_ptr<const Corpus> corpus_;
  ModerateConcentration smoothing_;

  Index stride_ = 0;
  Buffer<std::int32_t> counts_;
  std::vector<std::int32_t> totals_;
  /// [c] is the number of cells whose count exceeds c, which is all that the evidence needs.
  std::vector<std::int32_t> reaching_;

  struct Sides {
    Items items;
    Index n_dealt = 0;
    /// By word. All are 0 between divisions.
    std::vector<std::array<std::int32_t, 2>> counts;
    std::array<double, 2> totals{};
    LogProduct evidence;
  } sides_;
  std::vector<std::int32_t> offered_;
  std::vector<std::int32_t> places_;
  Buffer<float> uniforms_;
  Buffer<float> scratch_;
  std::vector<double> products_;
};

}  // namespace dimmix
