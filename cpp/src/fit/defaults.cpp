#include "dimmix/fit/defaults.hpp"

#include <cmath>

#include "dimmix/family/gaussian.hpp"

namespace dimmix {
namespace {

std::optional<GammaPrior> hyperprior(const Concentration& concentration) {
  const auto* prior = std::get_if<GammaPrior>(&concentration);
  return prior != nullptr ? std::optional(*prior) : std::nullopt;
}

double first_value(const Concentration& concentration) {
  const std::optional<GammaPrior> prior = hyperprior(concentration);
  if (!prior) return std::get<double>(concentration);
  prior->check();
  return prior->shape / prior->rate;
}

}  // namespace

DataView table(ConstValues values, Index n_columns) {
  require(n_columns > 0, "a table needs at least one column; got ", n_columns);
  require(std::ssize(values) % n_columns == 0, values.size(), " values do not fill rows of ",
          n_columns);
  return {values.data(), std::ssize(values) / n_columns, n_columns};
}

PartitionPrior mfm(const MfmOptions& options) {
  using Gamma = PartitionPrior::Gamma;
  return PartitionPrior(
      PartitionLaw::finite_mixture(options.prior, first_value(options.gamma)),
      hyperprior(options.gamma),
      options.dynamic ? Gamma::divided_among_components : Gamma::fixed_per_component);
}

PartitionPrior dpm(const DpmOptions& options) {
  return PartitionPrior(PartitionLaw::dirichlet(first_value(options.alpha), options.discount),
                        hyperprior(options.alpha));
}

Levels hmfm(const HmfmOptions& options) {
  const double group_gamma = first_value(options.group_gamma);
  return {mfm({options.prior, options.gamma}),
          GroupLaw(PartitionLaw::finite_mixture(options.group_prior, group_gamma),
                   hyperprior(options.group_gamma))};
}

Levels hdp(const HdpOptions& options) {
  return {dpm({options.alpha}), GroupLaw(PartitionLaw::dirichlet(first_value(options.group_alpha)),
                                         hyperprior(options.group_alpha))};
}

WordEmissions topics(const WordCounts& counts, const Concentration& smoothing) {
  return {std::make_shared<const Corpus>(counts), first_value(smoothing), hyperprior(smoothing)};
}

WordEmissions topics(DataView counts, const Concentration& smoothing) {
  std::vector<Index> starts{0};
  std::vector<std::int32_t> words;
  std::vector<std::int32_t> uses;
  for (Index row = 0; row < counts.n_rows; ++row) {
    for (Index word = 0; word < counts.n_columns; ++word) {
      const double count = counts.at(row, word);
      if (count == 0) continue;
      require(count > 0 && count <= INT32_MAX && count == std::floor(count), "row ", row,
              ", column ", word, " is ", count, ", which is not a count of words");
      words.push_back(static_cast<std::int32_t>(word));
      uses.push_back(static_cast<std::int32_t>(count));
    }
    starts.push_back(std::ssize(words));
  }
  return topics(WordCounts{starts, words, uses, counts.n_columns}, smoothing);
}

std::unique_ptr<Family> student_t(DataView data) {
  const bool has_enough_rows =
      data.n_columns <= 12 || 2 * data.n_rows >= data.n_columns * data.n_columns;
  return make_family(RealColumns(data),
                     StudentPrior{{has_enough_rows ? Covariance::full : Covariance::diagonal}});
}

}  // namespace dimmix
