#include "family/normal/rows.hpp"

#include "family/normal/coefficients.hpp"

namespace dimmix::normal_family {
namespace {

double stored_heaviness(ConstValues parameters) { return parameters[parameters.size() - 2]; }

}  // namespace

NormalRows::NormalRows(RealColumns data, bool diagonal, std::optional<Tails> tails)
    : data_(std::move(data)), diagonal_(diagonal), tails_(tails) {}

void NormalRows::summarise(std::span<const Row> rows, Values statistics, Scratch& scratch) const {
  const Index d = data_.n_columns();
  double* room = diagonal_ ? nullptr : scratch.get<double>((d + 33) * (d + 8));
  statistics[0] = statistics.back() = static_cast<double>(rows.size());
  if (weights() == nullptr) {
    return kernels_->moments(data_.values(), d, diagonal_, rows.data(), std::ssize(rows),
                             &statistics[1], &statistics[1 + d], room);
  }
  statistics.back() =
      kernels_->weighted_moments(data_.values(), weights(), d, diagonal_, rows.data(),
                                 std::ssize(rows), &statistics[1], &statistics[1 + d], room);
}

void NormalRows::log_density(std::span<const Component> components, Rows rows, float* out,
                             Index stride, Scratch& scratch) const {
  gaussian_scores(components, rows, out, stride, scratch);
  const auto peak = [&](const Component& one) { return one.log_weight + log_peak(one.parameters); };
  if (weights() != nullptr) {
    // Each row's factor u^(d/2) is left out, since it is the same under every component.
    float* listed = scratch.get<float, 0>(padded(rows.size()));
    for (Index at = 0; at < rows.size(); ++at) listed[at] = static_cast<float>(weights_[rows[at]]);
    for (Index c = 0; c < std::ssize(components); ++c) {
      kernels_->weigh_scores(static_cast<float>(peak(components[c])), listed, rows.size(),
                             out + c * stride);
    }
  }
  if (has_started_) return;
  const auto d = static_cast<double>(data_.n_columns());
  for (Index c = 0; tails_ && c < std::ssize(components); ++c) {
    const double heaviness = stored_heaviness(components[c].parameters);
    if (heaviness == 0) continue;
    const kernels::Profile student{peak(components[c]) + Tails::log_constant(heaviness, d),
                                   heaviness, -0.5 * (1 / heaviness + d)};
    kernels_->temper_scores(static_cast<float>(peak(components[c])), student, rows.size(),
                            out + c * stride);
  }
  overwrite_incomplete(components, rows, out, stride, scratch);
}

void NormalRows::gaussian_scores(std::span<const Component> components, Rows rows, float* out,
                                 Index stride, Scratch& scratch) const {
  // Beyond this, single precision would put a row's log density out by more than about 1e-4.
  constexpr double kMostMagnification = 512;
  const Index d = data_.n_columns();
  const Index size = coefficients_size(d, diagonal_);
  const Index count = std::ssize(components);
  auto* singles = scratch.get<float, 1>(count * size);
  auto* single_out = scratch.get<float*, 0>(2 * count);
  auto* double_out = single_out + count;
  Index n_singles = 0;
  Index n_doubles = 0;
  for (const Component& component : components) {
    const double* mean = component.parameters.data();
    const double peak = component.log_weight + log_peak(component.parameters);
    const auto write = [&](auto* coefficients) {
      // Where the compiler can see that there is one column, the loops fall away.
      if (d == 1)
        return write_coefficients({scales().data(), 1}, true, mean, mean + 2, peak, coefficients);
      return write_coefficients(scales(), diagonal_, mean, mean + d + (diagonal_ ? d : d * d), peak,
                                coefficients);
    };
    if (write(singles + n_singles * size) <= kMostMagnification) {
      single_out[n_singles++] = out;
    } else {
      write(scratch.get<double, 1>(count * size) + n_doubles * size);
      double_out[n_doubles++] = out;
    }
    out += stride;
  }
  if (n_singles > 0) {
    const float* tile = data_.tile<float>(rows, scratch);
    kernels_->gaussian_single({tile, rows.size(), d, diagonal_, singles}, n_singles, single_out);
  }
  if (n_doubles > 0) {
    const double* tile = data_.tile<double>(rows, scratch);
    kernels_->gaussian_double({tile, rows.size(), d, diagonal_, scratch.get<double, 1>(0)},
                              n_doubles, double_out);
  }
}

void NormalRows::log_observed_density(std::span<const Component> components, Rows rows, float* out,
                                      Index stride, Scratch& scratch) const {
  for (Index at = 0; at < rows.size(); ++at) {
    for (Index c = 0; c < std::ssize(components); ++c) {
      out[c * stride + at] = observed_score(components[c], rows[at], scratch);
    }
  }
}

void NormalRows::overwrite_incomplete(std::span<const Component> components, Rows rows, float* out,
                                      Index stride, Scratch& scratch) const {
  for (Index at = 0; data_.has_missing() && at < rows.size(); ++at) {
    if (!data_.is_incomplete(rows[at])) continue;
    log_observed_density(components, rows.part(at, 1), out + at, stride, scratch);
  }
}

float NormalRows::observed_score(const Component& component, Index row, Scratch& scratch) const {
  const ConstValues parameters = component.parameters;
  const ObservedPart part = observed(row, parameters, scratch);
  const auto cells = static_cast<double>(part.n_cells());
  const double weight = weights() != nullptr ? weights_[row] : 1;
  const double heaviness = tails_ && !has_started_ ? stored_heaviness(parameters) : 0;
  const double score = component.log_weight + parameters.back() - part.log_missing_whitening() -
                       0.5 * kLogTwoPi * cells +
                       Tails::log_shape(heaviness, weight * part.distance(), cells);
  return static_cast<float>(score > -1e30 ? score : -1e30);
}

ObservedPart NormalRows::observed(Index row, ConstValues parameters, Scratch& scratch) const {
  const Index d = data_.n_columns();
  return {data_.values() + row * d,
          data_.is_incomplete(row) ? data_.written(row) : nullptr,
          parameters.data(),
          parameters.data() + d,
          d,
          diagonal_,
          scratch};
}

double NormalRows::typical_log_density() const {
  double sum = 0;
  for (const ColumnScale& scale : scales()) sum -= std::log(scale.spread) + 1;
  return sum;
}

}  // namespace dimmix::normal_family
