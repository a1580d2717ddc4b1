// The latent values of NormalRows: weights, missing cells, and rounded or censored cells.
#include "family/normal/rows.hpp"

namespace dimmix::normal_family {

void NormalRows::start_latents(Generator& rng) {
  data_.start_latents(rng);
  has_started_ = true;
  weights_.clear();
  if (tails_) set_heaviness(tails_->heaviness());
}

void NormalRows::set_heaviness(double heaviness) {
  if (!tails_) return;
  tails_->set_heaviness(heaviness);
  if (has_started_ && heaviness > 0) {
    weights_.resize(n_rows(), 1);
  } else {
    weights_ = std::vector<double>();
  }
}

double NormalRows::latent_urgency(ConstValues parameters) const {
  if (data_.has_missing()) return 1;
  const Index d = data_.n_columns();
  // Even while the tails are normal, few rows leave their heaviness free to change at any time.
  double urgency = tails_ ? 8 * tails_->heaviness() + 500 / static_cast<double>(n_rows()) : 0;
  for (const Index column : data_.latent_columns()) {
    const Rounding& rounding = data_.rounding()[column];
    if (rounding.censored_below || rounding.censored_above) return 1;
    double width = rounding.coarser.empty() ? rounding.step : rounding.coarser.back().step;
    for (const auto& tie : rounding.ties) width = std::max(width, tie.width);
    urgency = std::max(urgency, width * width * parameters[d + column * (diagonal_ ? 1 : d + 1)]);
  }
  return std::min(urgency, 1.0);
}

void NormalRows::update_latent_law(Rows rows, const Label* labels,
                                   std::span<const Component> by_label, Generator& rng) {
  if (!tails_ || !tails_->is_learned()) return;
  Scratch scratch;
  Tails::Evidence evidence(data_.n_columns());
  for (Index at = 0; at < rows.size(); ++at) {
    const ObservedPart part = observed(rows[at], by_label[labels[rows[at]]].parameters, scratch);
    evidence.add(part.distance(), part.n_cells());
  }
  set_heaviness(evidence.draw_heaviness(rng));
}

void NormalRows::redraw_latents(Rows rows, const Label* labels, std::span<const Component> by_label,
                                Generator& rng) {
  Scratch scratch;
  for (Index at = 0; at < rows.size(); ++at) {
    const Index row = rows[at];
    const ConstValues parameters = by_label[labels[row]].parameters;
    double weight = 1;
    if (weights() != nullptr || data_.is_incomplete(row)) {
      ObservedPart part = observed(row, parameters, scratch);
      if (tails_) weight = tails_->draw_weight(part.distance(), part.n_cells(), rng);
      const ConstValues gaps = part.draw_missing(weight, rng);
      for (std::size_t cell = 0; cell < gaps.size(); ++cell) {
        const Index column = part.missing()[cell];
        data_.set_latent(row, column, parameters[column] + gaps[cell]);
      }
    }
    if (!weights_.empty()) weights_[row] = weight;
    redraw_intervals(row, parameters, weight, rng);
  }
}

void NormalRows::redraw_intervals(Index row, ConstValues parameters, double weight,
                                  Generator& rng) {
  constexpr double kMostSquaredWidth = 6;  // in conditional variances
  const Index d = data_.n_columns();
  const double* values = data_.values() + row * d;
  const double* mean = parameters.data();
  for (const Index column : data_.latent_columns()) {
    const auto [lower, upper] = data_.interval(row, column);
    if (lower == upper || (lower == -kInfinity && upper == kInfinity)) continue;
    const double* precision = mean + d + (diagonal_ ? 0 : column * d);
    double pull = diagonal_ ? precision[column] * (values[column] - mean[column]) : 0;
    for (Index other = 0; !diagonal_ && other < d; ++other) {
      pull += precision[other] * (values[other] - mean[other]);
    }
    const double width = upper - lower;
    if (weight * precision[column] * width * width < kMostSquaredWidth) {
      // A Metropolis step from a uniform proposal, which is cheaper than an exact draw.
      const double step = lower + width * uniform(rng) - values[column];
      const double rise = weight * step * (pull + 0.5 * precision[column] * step);
      const double is_taken = uniform(rng) < std::exp(-rise);
      data_.set_latent(row, column, values[column] + is_taken * step);
      continue;
    }
    const double centre = values[column] - pull / precision[column];
    const double sharpness = std::sqrt(weight * precision[column]);
    const double z =
        truncated_normal(rng, (lower - centre) * sharpness, (upper - centre) * sharpness);
    data_.set_latent(row, column, std::clamp(centre + z / sharpness, lower, upper));
  }
}

double NormalRows::log_weight_density(Index row) const {
  if (!tails_ || !has_row_weights()) return 0;
  const double half = 0.5 / tails_->heaviness();
  const double shape = half + 0.5 * static_cast<double>(data_.n_columns());
  return shape * std::log(weights_[row]) - half * weights_[row];
}

void NormalRows::carry_weight(Index row, ConstValues from, ConstValues to) {
  if (!tails_ || !has_row_weights()) return;
  const Index d = data_.n_columns();
  const double dof = 1 / tails_->heaviness();
  Scratch scratch;
  const auto typical = [&](ConstValues parameters) {
    if (parameters.empty()) return 1.0;
    const ObservedPart whole(data_.values() + row * d, nullptr, parameters.data(),
                             parameters.data() + d, d, diagonal_, scratch);
    return (dof + static_cast<double>(d)) / (dof + whole.distance());
  };
  weights_[row] *= typical(to) / typical(from);
}

double NormalRows::log_latent_density() const {
  if (!tails_ || weights() == nullptr) return 0;
  const double half = 0.5 / tails_->heaviness();
  LogProduct product;
  double sum = 0;
  for (const double weight : weights_) {
    product.multiply(weight);
    sum += weight;
  }
  // Less the density that a typical weight has given its row, so that the log joint does not leap
  // whenever the heaviness changes.
  const double shape = half + 0.5 * static_cast<double>(data_.n_columns());
  const auto n = static_cast<double>(n_rows());
  return shape * product.log() - half * sum +
         n * (half * std::log(half) - log_gamma(half) - shape * std::log(shape) + log_gamma(shape) +
              shape + 0.5);
}

std::vector<double> NormalRows::latents() const {
  std::vector<double> values = data_.latents();
  values.insert(values.end(), weights_.begin(), weights_.end());
  if (tails_ && weights_.empty()) values.resize(values.size() + n_rows(), 1);
  return values;
}

void NormalRows::set_latents(ConstValues values) {
  const auto n_weights = static_cast<std::size_t>(tails_ ? n_rows() : 0);
  require(values.size() >= n_weights, "the stored latent values belong to other data");
  data_.set_latents(values.first(values.size() - n_weights));
  weights_.assign(values.end() - static_cast<Index>(n_weights), values.end());
  for (const double weight : weights_) require_positive(weight, "a stored weight");
  has_started_ = true;
  if (tails_) set_heaviness(tails_->heaviness());
}

}  // namespace dimmix::normal_family
