// Rising factorials x^(k) = Γ(x + k) / Γ(x), without the cancellation of two large log gammas.
#pragma once

namespace dimmix {

/// log(x^(k) / xᵏ), for x > 0 and k ≥ 0. About k² / 2x when x is much the larger.
double log_rising_excess(double x, double k);

/// log x^(k).
double log_rising(double x, double k);

/// log((x + gap)^(k) / x^(k)), for x > 0 and gap, k ≥ 0.
double log_rising_ratio(double x, double gap, double k);

}  // namespace dimmix
