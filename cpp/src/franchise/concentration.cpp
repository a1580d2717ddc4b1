#include "dimmix/franchise/concentration.hpp"

namespace dimmix {
namespace {

constexpr Interval kRange{1e-10, 1e10};

}  // namespace

ModerateConcentration::ModerateConcentration(double value, std::optional<GammaPrior> prior,
                                             std::string_view name)
    : value_(value), prior_(prior) {
  require(kRange.holds(value), name, " must be between 1e-10 and 1e10; got ", value);
  if (prior) prior->check();
}

void ModerateConcentration::update(const std::function<double(double)>& log_likelihood,
                                   Generator& rng) {
  if (prior_) value_ = prior_->update(value_, kRange, 0.5, log_likelihood, rng);
}

void ModerateConcentration::archive(Archive& archive, const std::string& name) {
  archive.field(name, value_);
  Archive::check(kRange.holds(value_), name);
}

}  // namespace dimmix
