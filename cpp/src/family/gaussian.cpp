#include <array>
#include <numbers>
#include <utility>

#include "family/normal/clusters.hpp"
#include "family/normal/covariance_prior.hpp"
#include "family/normal/mean_prior.hpp"
#include "family/normal/predictive.hpp"

namespace dimmix {
namespace normal_family {
namespace {

std::vector<double> scale_rates(const std::vector<ColumnScale>& scales) {
  std::vector<double> rates;
  rates.reserve(scales.size());
  for (const ColumnScale& scale : scales) rates.push_back(1 / (scale.deviation * scale.deviation));
  return rates;
}

/// The log constant of a block's predictive, by the cluster's size with the row in it. Sizes move
/// by one at a time, so the recent ones are kept.
class StudentConstants {
 public:
  StudentConstants(double prior_dof, Index side) : prior_dof_(prior_dof), side_(side) {}

  double at(double count) {
    auto& [kept_count, constant] = kept_[static_cast<std::size_t>(count) % kept_.size()];
    if (std::exchange(kept_count, count) != count) {
      const double dof = prior_dof_ + count;
      constant = log_gamma(0.5 * dof) - log_gamma(0.5 * (dof - side_)) -
                 0.5 * side_ * (kLogTwoPi - std::numbers::ln2);
    }
    return constant;
  }

 private:
  double prior_dof_;
  double side_;
  std::array<std::pair<double, double>, 251> kept_{};
};

/// The normal-inverse-Wishart family: see GaussianPrior.
template <int Shape>
class Conjugate final : public Clusters<Shape> {
  using Base = Clusters<Shape>;
  using Base::layout_;
  using Base::scales;
  using typename Base::Matrix;

 public:
  Conjugate(RealColumns data, const GaussianPrior& prior, std::optional<Tails> tails = {})
      : Base(std::move(data), std::move(tails)),
        mean_(scales(), prior.mean, prior.mean_precision),
        covariance_(this->data(), prior.dof.value_or(layout_.side() + 1), prior.scale, 1,
                    scale_rates(scales())) {}

  Conjugate(RealColumns data, const StudentPrior& prior)
      : Conjugate(std::move(data), prior.normal, Tails(prior.tail_dof)) {}

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<Conjugate>(*this);
  }

  [[nodiscard]] double log_prior(ConstValues parameters) const override {
    return covariance_.log_density(parameters) + mean_.log_density(parameters);
  }

  void propose(ConstValues statistics, Values parameters, Generator& rng) const override {
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      covariance_.draw(dof(statistics), scale(statistics, block),
                       layout_.whitening(parameters, block), rng);
      mean_.draw(statistics, block, this->standard_normals(rng), parameters);
    }
    this->derive(parameters);
  }

  [[nodiscard]] double log_proposal(ConstValues statistics, ConstValues parameters) const override {
    return log_prior(parameters) + this->log_likelihood(statistics, parameters) -
           log_evidence(statistics, parameters);
  }

  [[nodiscard]] double log_evidence(ConstValues statistics,
                                    ConstValues /*parameters*/) const override {
    LogProduct root;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      multiply_diagonal(root, root_of(scale(statistics, block)));
    }
    const double count = statistics[0];
    const double shrinkage =
        mean_.log_precision() - std::log(mean_.precision() + statistics.back());
    return covariance_.log_normaliser() - covariance_.log_normaliser(dof(statistics), root.log()) +
           0.5 * static_cast<double>(this->d()) * (shrinkage - count * kLogTwoPi);
  }

  [[nodiscard]] std::unique_ptr<Predictive> predictive() const override {
    return std::make_unique<ShapedPredictive>(
        *this, [this, constants = StudentConstants(covariance_.dof(), layout_.side())](
                   ConstValues statistics, PredictiveShape& shape) mutable {
          describe_predictive(statistics, constants, shape);
        });
  }

  // Student's t. A member's own leave-one-out density follows from its distance under the
  // statistics that include it, by the matrix determinant lemma.
  void describe_predictive(ConstValues statistics, StudentConstants& constants,
                           PredictiveShape& shape) const {
    LogProduct determinant;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      auto whitening = layout_.matrix(shape.whitening.data(), block);
      whitening = inverse_of_root(root_of(scale(statistics, block)));
      layout_.vector(shape.mean.data(), block) = mean_.posterior_mean(statistics, block);
      multiply_diagonal(determinant, whitening);
    }
    const double log_whitening = determinant.log();
    const auto constant = [&](double count) {
      return log_whitening + static_cast<double>(layout_.n_blocks()) * constants.at(count);
    };
    const double nu = dof(statistics);
    shape.log_whitening = log_whitening;
    shape.precision = mean_.precision() + statistics.back();
    shape.precision_without = mean_.precision() + (statistics.back() - 1);
    shape.stranger = {constant(statistics[0] + 1), 1, -0.5 * (nu + 1)};
    shape.member = statistics[0] > 0 ? kernels::Profile{constant(statistics[0]), -1, 0.5 * (nu - 1)}
                                     : shape.stranger;
  }

  [[nodiscard]] std::vector<double> hyperparameters() const override {
    std::vector<double> values = covariance_.learned();
    values.push_back(mean_.precision());
    if (this->tails()) values.push_back(this->tails()->heaviness());
    return values;
  }

  void set_hyperparameters(ConstValues values) override {
    require(values.size() == hyperparameters().size(),
            "the stored hyperparameters are of another model");
    if (this->tails()) {
      this->set_heaviness(values.back());
      values = values.first(values.size() - 1);
    }
    covariance_.set_learned(values.first(values.size() - 1));
    mean_.set_precision(values.back());
  }

  void update_hyperparameters(std::span<const Component> clusters, Generator& rng) override {
    covariance_.update(clusters, rng);
    mean_.update(clusters, rng);
  }

  [[nodiscard]] double log_hyperprior() const override {
    return covariance_.log_hyperprior() + mean_.log_hyperprior() + this->log_latent_density();
  }

  [[nodiscard]] std::vector<std::string> traced_names() const override {
    std::vector<std::string> names;
    if (mean_.is_learned()) names.emplace_back("mean_precision");
    if (covariance_.is_traced()) names.emplace_back("scale");
    if (has_learned_tails()) names.emplace_back("inverse_tail_dof");
    return names;
  }

  void trace(Values out) const override {
    auto next = out.begin();
    if (mean_.is_learned()) *next++ = mean_.precision();
    if (covariance_.is_traced()) *next++ = covariance_.diagonal(0);
    if (const auto& tails = this->tails(); tails && tails->is_learned()) *next = tails->heaviness();
  }

 private:
  [[nodiscard]] bool has_learned_tails() const {
    return this->tails() && this->tails()->is_learned();
  }
  [[nodiscard]] double prior_scatter(Index column) const override {
    return covariance_.diagonal(column);
  }

  [[nodiscard]] double dof(ConstValues statistics) const {
    return covariance_.dof() + statistics[0];
  }

  [[nodiscard]] Matrix scale(ConstValues statistics, Index block) const {
    const double kappa = mean_.precision();
    Matrix sum = covariance_.scale(block) + layout_.scatter(statistics, block);
    add_outer(sum, kappa * statistics.back() / (kappa + statistics.back()),
              layout_.centre(statistics, block) - mean_.mean(block));
    return sum;
  }

  MeanPrior<Shape> mean_;
  CovariancePrior<Shape> covariance_;
};

}  // namespace
}  // namespace normal_family

std::unique_ptr<Family> make_family(RealColumns data, const GaussianPrior& prior) {
  return normal_family::make_for_shape<normal_family::Conjugate>(
      prior.covariance == Covariance::diagonal, std::move(data), prior);
}

std::unique_ptr<Family> make_family(RealColumns data, const StudentPrior& prior) {
  return normal_family::make_for_shape<normal_family::Conjugate>(
      prior.normal.covariance == Covariance::diagonal, std::move(data), prior);
}

}  // namespace dimmix
