#include "family/normal/clusters.hpp"
#include "family/normal/mean_prior.hpp"
#include "family/normal/predictive.hpp"

namespace dimmix {
namespace normal_family {
namespace {

/// Normal clusters that differ only in their means: see KnownCovariancePrior.
template <int Shape>
class KnownCovariance final : public Clusters<Shape> {
  using Base = Clusters<Shape>;
  using Base::layout_;

 public:
  KnownCovariance(RealColumns data, const KnownCovariancePrior& prior)
      : Base(std::move(data)),
        mean_(this->scales(), prior.mean, prior.mean_precision),
        covariance_(expand_matrix(prior.covariance, layout_, "covariance")),
        at_origin_(layout_.parameter_size()) {
    std::vector<double> stored(this->d());
    stored.insert(stored.end(), covariance_.begin(), covariance_.end());
    this->restore(stored, at_origin_);
  }

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<KnownCovariance>(*this);
  }

  [[nodiscard]] double log_prior(ConstValues parameters) const override {
    return mean_.log_density(parameters);
  }

  void propose(ConstValues statistics, Values parameters, Generator& rng) const override {
    std::ranges::copy(at_origin_, parameters.begin());
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      mean_.draw(statistics, block, this->standard_normals(rng), parameters);
    }
  }

  [[nodiscard]] double log_proposal(ConstValues statistics, ConstValues parameters) const override {
    return mean_.log_posterior(statistics, parameters);
  }

  [[nodiscard]] Index moment_dimension() const override { return this->d(); }

  [[nodiscard]] bool match(ConstValues statistics, Values parameters) const override {
    std::ranges::copy(at_origin_, parameters.begin());
    std::copy_n(statistics.begin() + 1, this->d(), parameters.begin());
    return true;
  }

  [[nodiscard]] std::unique_ptr<Predictive> predictive() const override {
    return std::make_unique<ShapedPredictive>(
        *this, std::bind_front(&KnownCovariance::describe_predictive, this));
  }

  void describe_predictive(ConstValues statistics, PredictiveShape& shape) const {
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      layout_.matrix(shape.whitening.data(), block) =
          layout_.whitening(ConstValues(at_origin_), block);
      layout_.vector(shape.mean.data(), block) = mean_.posterior_mean(statistics, block);
    }
    shape.log_whitening = at_origin_.back();
    shape.precision = mean_.precision() + statistics[0];
    shape.precision_without = mean_.precision() + (statistics[0] - 1);
    shape.stranger = shape.member = {this->log_peak(at_origin_), -0.5, 0};
  }

  [[nodiscard]] std::vector<double> hyperparameters() const override { return {mean_.precision()}; }

  void set_hyperparameters(ConstValues values) override {
    require(values.size() == 1, "the stored hyperparameters are of another model");
    mean_.set_precision(values[0]);
  }

  void update_hyperparameters(std::span<const Component> clusters, Generator& rng) override {
    mean_.update(clusters, rng);
  }

  [[nodiscard]] double log_hyperprior() const override { return mean_.log_hyperprior(); }

  [[nodiscard]] std::vector<std::string> traced_names() const override {
    if (mean_.is_learned()) return {"mean_precision"};
    return {};
  }

  void trace(Values out) const override { std::ranges::fill(out, mean_.precision()); }

 private:
  [[nodiscard]] double prior_scatter(Index column) const override {
    return covariance_[layout_.on_diagonal(column)];
  }

  MeanPrior<Shape> mean_;
  std::vector<double> covariance_;
  std::vector<double> at_origin_;
};

}  // namespace
}  // namespace normal_family

std::unique_ptr<Family> make_family(RealColumns data, const KnownCovariancePrior& prior) {
  const bool diagonal = std::ssize(prior.covariance) <= data.n_columns();
  return normal_family::make_for_shape<normal_family::KnownCovariance>(diagonal, std::move(data),
                                                                       prior);
}

}  // namespace dimmix
