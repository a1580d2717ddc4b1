#pragma once

#include <functional>
#include <optional>

#include "dimmix/chain/archive.hpp"
#include "dimmix/process/gamma_prior.hpp"

namespace dimmix {

/// A concentration that meets single precision, and so keeps to a range. If it is learned, its
/// prior is cut to that range.
class ModerateConcentration {
 public:
  /// The value is the starting one, if there is a prior.
  ModerateConcentration(double value, std::optional<GammaPrior> prior, std::string_view name);

  [[nodiscard]] double value() const { return value_; }
  [[nodiscard]] bool is_learned() const { return prior_.has_value(); }
  /// Up to a constant.
  [[nodiscard]] double log_prior() const { return prior_ ? prior_->log_density(value_) : 0; }

  /// A step that keeps its posterior.
  void update(const std::function<double(double)>& log_likelihood, Generator& rng);
  void archive(Archive& archive, const std::string& name);

 private:
  double value_;
  std::optional<GammaPrior> prior_;
};

}  // namespace dimmix
