#include "dimmix/family/columns.hpp"

#include <algorithm>

#include "family/columns/predictive.hpp"

namespace dimmix {
namespace columns_family {
namespace {

/// The first part's count of rows, which leads its statistics, serves as the product's.
class Columns final : public Family {
 public:
  explicit Columns(std::vector<Part> parts) : parts_(std::move(parts)) {}

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    std::vector<std::unique_ptr<Family>> copies;
    copies.reserve(parts_.size());
    for (const Part& part : parts_) copies.push_back(part->clone());
    return make_columns(std::move(copies));
  }

  [[nodiscard]] Index n_rows() const override { return parts_[0]->n_rows(); }
  [[nodiscard]] Index statistics_size() const override { return parts_.back().statistics.end(); }
  [[nodiscard]] Index parameter_size() const override { return parts_.back().parameters.end(); }
  [[nodiscard]] Index stored_size() const override { return parts_.back().stored.end(); }

  void reorder(std::span<const Row> order) override {
    for (Part& part : parts_) part->reorder(order);
  }

  void summarise(std::span<const Row> rows, Values statistics, Scratch& scratch) const override {
    for (const Part& part : parts_) part->summarise(rows, part.statistics(statistics), scratch);
  }

  void add(ConstValues some, Values whole) const override {
    for (const Part& part : parts_) part->add(part.statistics(some), part.statistics(whole));
  }

  bool subtract(ConstValues some, Values whole) const override {
    bool is_accurate = true;
    for (const Part& part : parts_) {
      is_accurate &= part->subtract(part.statistics(some), part.statistics(whole));
    }
    return is_accurate;
  }

  void log_density(std::span<const Component> components, Rows rows, float* out, Index stride,
                   Scratch& scratch) const override {
    score(&Family::log_density, components, rows, out, stride, scratch);
  }

  void log_observed_density(std::span<const Component> components, Rows rows, float* out,
                            Index stride, Scratch& scratch) const override {
    score(&Family::log_observed_density, components, rows, out, stride, scratch);
  }

  [[nodiscard]] double log_likelihood(ConstValues statistics,
                                      ConstValues parameters) const override {
    return sum(&Family::log_likelihood, statistics, parameters);
  }

  [[nodiscard]] double log_prior(ConstValues parameters) const override {
    return sum([&](const Part& part) { return part->log_prior(part.parameters(parameters)); });
  }

  [[nodiscard]] double log_proposal(ConstValues statistics, ConstValues parameters) const override {
    return sum(&Family::log_proposal, statistics, parameters);
  }

  [[nodiscard]] double log_evidence(ConstValues statistics, ConstValues parameters) const override {
    return sum(&Family::log_evidence, statistics, parameters);
  }

  void propose(ConstValues statistics, Values parameters, Generator& rng) const override {
    draw(&Family::propose, statistics, parameters, rng);
  }

  void update(ConstValues statistics, Values parameters, Generator& rng) const override {
    draw(&Family::update, statistics, parameters, rng);
  }

  void estimate(ConstValues statistics, Values parameters, Generator& rng) const override {
    draw(&Family::estimate, statistics, parameters, rng);
  }

  [[nodiscard]] bool is_conjugate() const override {
    return std::ranges::all_of(parts_, [](const Part& part) { return part->is_conjugate(); });
  }

  [[nodiscard]] std::unique_ptr<Predictive> predictive() const override {
    return ProductPredictive::of(parts_);
  }

  [[nodiscard]] Index moment_dimension() const override { return size(&Family::moment_dimension); }

  void expect(ConstValues parameters, double count, Values statistics) const override {
    for (const Part& part : parts_) {
      part->expect(part.parameters(parameters), count, part.statistics(statistics));
    }
  }

  [[nodiscard]] bool match(ConstValues statistics, Values parameters) const override {
    return std::ranges::all_of(parts_, [&](const Part& part) {
      return part->match(part.statistics(statistics), part.parameters(parameters));
    });
  }

  [[nodiscard]] std::vector<double> hyperparameters() const override {
    return join(&Family::hyperparameters);
  }

  void set_hyperparameters(ConstValues values) override {
    deal(values, &Family::hyperparameters, &Family::set_hyperparameters);
  }

  void update_hyperparameters(std::span<const Component> clusters, Generator& rng) override {
    for (Part& part : parts_) part->update_hyperparameters(part.components(clusters), rng);
  }

  [[nodiscard]] double log_hyperprior() const override {
    return sum([](const Part& part) { return part->log_hyperprior(); });
  }

  [[nodiscard]] std::vector<std::string> traced_names() const override {
    return distinct_traced_names(parts_);
  }

  void trace(Values out) const override {
    for (const Part& part : parts_) part->trace(part.traces(out));
  }

  [[nodiscard]] bool has_latents() const override {
    return std::ranges::any_of(parts_, [](const Part& part) { return part->has_latents(); });
  }

  [[nodiscard]] double latent_urgency(ConstValues parameters) const override {
    double urgency = 0;
    for (const Part& part : parts_) {
      if (!part->has_latents()) continue;
      urgency = std::max(urgency, part->latent_urgency(part.parameters(parameters)));
    }
    return urgency;
  }

  void start_latents(Generator& rng) override {
    for (Part& part : parts_) part->start_latents(rng);
  }

  [[nodiscard]] bool is_incomplete(Index row) const override {
    return std::ranges::any_of(parts_, [&](const Part& part) { return part->is_incomplete(row); });
  }

  void update_latent_law(Rows rows, const Label* labels, std::span<const Component> by_label,
                         Generator& rng) override {
    for (Part& part : parts_) {
      if (part->has_latents())
        part->update_latent_law(rows, labels, part.components(by_label), rng);
    }
  }

  void redraw_latents(Rows rows, const Label* labels, std::span<const Component> by_label,
                      Generator& rng) override {
    for (Part& part : parts_) {
      if (part->has_latents()) part->redraw_latents(rows, labels, part.components(by_label), rng);
    }
  }

  [[nodiscard]] std::vector<double> latents() const override { return join(&Family::latents); }

  void set_latents(ConstValues values) override {
    deal(values, &Family::latents, &Family::set_latents);
  }

  [[nodiscard]] bool has_row_weights() const override {
    return std::ranges::any_of(parts_, [](const Part& part) { return part->has_row_weights(); });
  }

  [[nodiscard]] double log_weight_density(Index row) const override {
    double sum = 0;
    for (const Part& part : parts_) sum += part->log_weight_density(row);
    return sum;
  }

  void carry_weight(Index row, ConstValues from, ConstValues to) override {
    for (Part& part : parts_) {
      const auto own = [&](ConstValues all) { return all.empty() ? all : part.parameters(all); };
      part->carry_weight(row, own(from), own(to));
    }
  }

  void draw_for_new_cluster(Values parameters, Generator& rng) const override {
    for (const Part& part : parts_) part->draw_for_new_cluster(part.parameters(parameters), rng);
  }

  [[nodiscard]] Index row_size() const override { return size(&Family::row_size); }

  void draw_row(ConstValues parameters, Values row, Generator& rng) const override {
    for (const Part& part : parts_) part->draw_row(part.parameters(parameters), part.row(row), rng);
  }

  void store(ConstValues parameters, Values stored) const override {
    for (const Part& part : parts_) part->store(part.parameters(parameters), part.stored(stored));
  }

  void restore(ConstValues stored, Values parameters) const override {
    for (const Part& part : parts_) part->restore(part.stored(stored), part.parameters(parameters));
  }

  [[nodiscard]] double typical_log_density() const override {
    return sum([](const Part& part) { return part->typical_log_density(); });
  }

  [[nodiscard]] Costs costs() const override {
    constexpr double kAddingScores = 0.1;
    return {sum([](const Part& part) { return part->costs().density + kAddingScores; }),
            sum([](const Part& part) { return part->costs().row; }),
            sum([](const Part& part) { return part->costs().cluster; })};
  }

 private:
  template <class Method>
  void score(Method method, std::span<const Component> components, Rows rows, float* out,
             Index stride, Scratch& scratch) const {
    constexpr Index kBatch = 12;
    const Index length = padded(rows.size());
    float* scores = scratch.get<float>(kBatch * length);
    std::array<Component, kBatch> own;
    for (Index first = 0; first < std::ssize(components); first += kBatch) {
      const Index count = std::min(kBatch, std::ssize(components) - first);
      for (const Part& part : parts_) {
        for (Index c = 0; c < count; ++c) {
          const auto& [parameters, log_weight] = components[first + c];
          own[c] = {part.parameters(parameters), part.share_of(log_weight)};
        }
        float* sums = out + first * stride;
        (*part.family.*method)(std::span(own).first(count), rows, part.is_first ? sums : scores,
                               part.is_first ? stride : length, scratch.inner());
        for (Index c = 0; c < count && !part.is_first; ++c) {
          add_scores(scores + c * length, length, sums + c * stride);
        }
      }
    }
  }

  template <class Term>
  [[nodiscard]] double sum(Term term) const {
    double total = 0;
    for (const Part& part : parts_) total += term(part);
    return total;
  }

  template <class Method>
  [[nodiscard]] double sum(Method method, ConstValues statistics, ConstValues parameters) const {
    return sum([&](const Part& part) {
      return (*part.family.*method)(part.statistics(statistics), part.parameters(parameters));
    });
  }

  template <class Method>
  void draw(Method method, ConstValues statistics, Values parameters, Generator& rng) const {
    for (const Part& part : parts_) {
      (*part.family.*method)(part.statistics(statistics), part.parameters(parameters), rng);
    }
  }

  /// The total of a size, or 0 if any part does without.
  template <class Method>
  [[nodiscard]] Index size(Method method) const {
    Index total = 0;
    for (const Part& part : parts_) {
      const Index own = (*part.family.*method)();
      if (own == 0) return 0;
      total += own;
    }
    return total;
  }

  template <class Getter>
  [[nodiscard]] std::vector<double> join(Getter get) const {
    std::vector<double> values;
    for (const Part& part : parts_) {
      std::ranges::copy((*part.family.*get)(), std::back_inserter(values));
    }
    return values;
  }

  /// Undoes `join`.
  template <class Getter, class Setter>
  void deal(ConstValues values, Getter get, Setter set) {
    require(values.size() == join(get).size(), "the stored values are of another model");
    for (Part& part : parts_) {
      const std::size_t count = (*part.family.*get)().size();
      (*part.family.*set)(values.first(count));
      values = values.subspan(count);
    }
  }

  std::vector<Part> parts_;
};

}  // namespace
}  // namespace columns_family

std::unique_ptr<Family> make_columns(std::vector<std::unique_ptr<Family>> families) {
  using namespace columns_family;
  return std::make_unique<Columns>(lay_out(std::move(families)));
}

}  // namespace dimmix
