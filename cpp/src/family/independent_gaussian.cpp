#include "family/normal/clusters.hpp"
#include "family/normal/covariance_prior.hpp"

namespace dimmix {
namespace normal_family {
namespace {

template <class Formula>
std::vector<double> by_range(const std::vector<ColumnScale>& scales, Formula formula) {
  std::vector<double> values;
  values.reserve(scales.size());
  for (const ColumnScale& scale : scales) {
    const double range = scale.highest > scale.lowest ? scale.highest - scale.lowest : scale.spread;
    values.push_back(formula(0.5 * (scale.lowest + scale.highest), range));
  }
  return values;
}

/// Independent priors on the mean and the covariance: see IndependentGaussianPrior.
template <int Shape>
class Independent final : public Clusters<Shape> {
  using Base = Clusters<Shape>;
  using Base::layout_;
  using Base::scales;
  using typename Base::Matrix;
  using typename Base::Vector;

 public:
  Independent(RealColumns data, const IndependentGaussianPrior& prior)
      : Base(std::move(data)),
        mean_(by_range(scales(), [](double middle, double) { return middle; })),
        precision_(by_range(scales(), [](double, double range) { return 1 / (range * range); })),
        covariance_(this->data(), prior.dof.value_or(layout_.side() + 3), prior.scale, 0.2,
                    by_range(scales(), [](double, double range) { return 5 / (range * range); })) {
    if (!prior.mean.empty()) mean_ = expand_vector(prior.mean, this->d(), "mean");
    precision_ = expand_matrix(prior.mean_precision.empty() ? precision_ : prior.mean_precision,
                               layout_, "mean_precision");
    LogProduct root;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      multiply_diagonal(root, root_of<Matrix>(precision(block)));
    }
    log_mean_peak_ = root.log() - 0.5 * kLogTwoPi * static_cast<double>(this->d());
  }

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<Independent>(*this);
  }

  [[nodiscard]] bool is_conjugate() const override { return false; }

  [[nodiscard]] double log_prior(ConstValues parameters) const override {
    double distance = 0;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      distance += quadratic_form(precision(block), layout_.mean(parameters, block) - mean(block));
    }
    return covariance_.log_density(parameters) + log_mean_peak_ - 0.5 * distance;
  }

  // Σ from its posterior under a flat prior on μ, then μ from its exact conditional.
  void propose(ConstValues statistics, Values parameters, Generator& rng) const override {
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      covariance_.draw(flat_dof(statistics), flat_scale(statistics, block),
                       layout_.whitening(parameters, block), rng);
    }
    this->derive(parameters);
    draw_mean(statistics, parameters, rng);
  }

  [[nodiscard]] double log_proposal(ConstValues statistics, ConstValues parameters) const override {
    LogProduct scale_root;
    LogProduct mean_root;
    double distances = 0;
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const Matrix scale = flat_scale(statistics, block);
      const Conditional conditional = mean_given_covariance(statistics, parameters, block);
      const Vector gap = layout_.mean(parameters, block) - mean(block);
      multiply_diagonal(scale_root, root_of(scale));
      multiply_diagonal(mean_root, conditional.root);
      distances += scale.cwiseProduct(layout_.precision(parameters, block)).sum() +
                   (conditional.root.transpose().lazyProduct(gap) - conditional.pull).squaredNorm();
    }
    const double dof = flat_dof(statistics);
    return covariance_.log_normaliser(dof, scale_root.log()) +
           covariance_.power(dof) * layout_.log_whitening(parameters) + mean_root.log() -
           0.5 * (distances + kLogTwoPi * static_cast<double>(this->d()));
  }

  void update(ConstValues statistics, Values parameters, Generator& rng) const override {
    draw_mean(statistics, parameters, rng);
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      Matrix scale = flat_scale(statistics, block);
      add_outer(scale, statistics[0],
                layout_.centre(statistics, block) - layout_.mean(parameters, block));
      covariance_.draw(covariance_.dof() + statistics[0], scale,
                       layout_.whitening(parameters, block), rng);
    }
    this->derive(parameters);
  }

  // Given Σ, the mean can be summed out: it adds its own covariance.
  void draw_for_new_cluster(Values parameters, Generator& rng) const override {
    Base::draw_for_new_cluster(parameters, rng);
    std::vector<double> stored(this->stored_size());
    this->store(parameters, stored);
    std::ranges::copy(mean_, stored.begin());
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      const Matrix root = inverse_of_root(root_of<Matrix>(precision(block)));
      layout_.matrix(stored.data() + this->d(), block) += root.transpose().lazyProduct(root);
    }
    this->restore(stored, parameters);
  }

  [[nodiscard]] std::vector<double> hyperparameters() const override {
    return covariance_.learned();
  }
  void set_hyperparameters(ConstValues values) override { covariance_.set_learned(values); }
  void update_hyperparameters(std::span<const Component> clusters, Generator& rng) override {
    covariance_.update(clusters, rng);
  }
  [[nodiscard]] double log_hyperprior() const override { return covariance_.log_hyperprior(); }

  [[nodiscard]] std::vector<std::string> traced_names() const override {
    if (covariance_.is_traced()) return {"scale"};
    return {};
  }
  void trace(Values out) const override { std::ranges::fill(out, covariance_.diagonal(0)); }

 private:
  /// rootᵀ (μ - mean) ~ N(pull, I).
  struct Conditional {
    Matrix root;
    Vector pull;
  };

  [[nodiscard]] auto mean(Index block) const { return layout_.vector(mean_.data(), block); }
  [[nodiscard]] auto precision(Index block) const {
    return layout_.matrix(precision_.data(), block);
  }
  [[nodiscard]] double prior_scatter(Index column) const override {
    return covariance_.diagonal(column);
  }

  [[nodiscard]] double flat_dof(ConstValues statistics) const {
    return covariance_.dof() + std::max(statistics[0] - 1, 0.0);
  }
  [[nodiscard]] Matrix flat_scale(ConstValues statistics, Index block) const {
    return covariance_.scale(block) + layout_.scatter(statistics, block);
  }

  [[nodiscard]] Conditional mean_given_covariance(ConstValues statistics, ConstValues parameters,
                                                  Index block) const {
    const Matrix from_rows = statistics[0] * layout_.precision(parameters, block);
    Conditional conditional{root_of<Matrix>(precision(block) + from_rows),
                            from_rows.lazyProduct(layout_.centre(statistics, block) - mean(block))};
    conditional.root.template triangularView<Eigen::Lower>().solveInPlace(conditional.pull);
    return conditional;
  }

  void draw_mean(ConstValues statistics, Values parameters, Generator& rng) const {
    for (Index block = 0; block < layout_.n_blocks(); ++block) {
      auto [root, gap] = mean_given_covariance(statistics, parameters, block);
      gap += this->standard_normals(rng);
      root.transpose().template triangularView<Eigen::Upper>().solveInPlace(gap);
      layout_.mean(parameters, block) = mean(block) + gap;
    }
  }

  std::vector<double> mean_;
  std::vector<double> precision_;
  CovariancePrior<Shape> covariance_;
  double log_mean_peak_ = 0;
};

}  // namespace
}  // namespace normal_family

std::unique_ptr<Family> make_family(RealColumns data, const IndependentGaussianPrior& prior) {
  return normal_family::make_for_shape<normal_family::Independent>(
      prior.covariance == Covariance::diagonal, std::move(data), prior);
}

}  // namespace dimmix
