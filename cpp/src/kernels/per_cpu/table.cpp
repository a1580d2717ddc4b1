// Compiled once for each instruction set, with DIMMIX_KERNELS set to that set's name.
#include "distances.hpp"
#include "linear.hpp"
#include "mixing.hpp"
#include "moments.hpp"
#include "tokens.hpp"

#define DIMMIX_QUOTE(name) #name
#define DIMMIX_NAME_OF(name) DIMMIX_QUOTE(name)

namespace dimmix::kernels {

extern const Table DIMMIX_KERNELS;
constinit const Table DIMMIX_KERNELS{
    .name = DIMMIX_NAME_OF(DIMMIX_KERNELS),
    .gaussian_single = gaussian<float>,
    .gaussian_double = gaussian<double>,
    .predictive = predictive,
    .weighted_predictive = predictive_of<true>,
    .weigh_scores = weigh_scores,
    .temper_scores = temper_scores,
    .weighted_moments = moments_of<true>,
    .moments = moments,
    .linear_narrow = linear<std::uint8_t>,
    .linear_wide = linear<std::int32_t>,
    .uniforms = uniforms,
    .draw_labels = draw_labels,
    .differences = differences,
    .log_sum = log_sum,
    .density_change = density_change,
    .add_logs = add_logs,
    .draw_tokens = draw_tokens,
};

}  // namespace dimmix::kernels
