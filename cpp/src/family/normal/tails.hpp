#pragma once

#include <array>
#include <optional>

#include "dimmix/core/error.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix::normal_family {

/// The degrees of freedom ν of Student's t, held as the heaviness 1 / ν so that 0 is the normal.
class Tails {
 public:
  explicit Tails(std::optional<double> dof) : learned_(!dof) {
    require(!dof || *dof > 2, "tail_dof must be above 2, or clusters have no covariance; got ",
            dof.value_or(0));
    set_heaviness(dof && *dof <= 1e4 ? 1 / *dof : 0);
  }

  [[nodiscard]] bool is_learned() const { return learned_; }
  [[nodiscard]] double heaviness() const { return heaviness_; }
  void set_heaviness(double heaviness) {
    require(heaviness >= 0 && heaviness < 0.5, "the stored tails are damaged");
    heaviness_ = heaviness;
  }

  /// The log of t's constant over the normal's, for this many cells.
  static double log_constant(double heaviness, double cells) {
    if (heaviness == 0) return 0;
    const double half = 0.5 / heaviness;
    return log_gamma(half + 0.5 * cells) - log_gamma(half) - 0.5 * cells * std::log(half);
  }

  /// The log density less the normal's constant, at squared distance `distance`.
  static double log_shape(double heaviness, double distance, double cells) {
    if (heaviness == 0) return -0.5 * distance;
    return log_constant(heaviness, cells) -
           0.5 * (1 / heaviness + cells) * std::log1p(heaviness * distance);
  }

  /// A row's weight u, given its observed cells.
  double draw_weight(double distance, double cells, Generator& rng) const {
    if (heaviness_ == 0) return 1;
    return 2 * gamma_variate(rng, 0.5 * (1 / heaviness_ + cells)) / (1 / heaviness_ + distance);
  }

  /// The rows' likelihood under each heaviness that can be learned, with their weights summed out.
  class Evidence {
   public:
    explicit Evidence(Index n_columns) : by_cells_(n_columns + 1) {}

    void add(double distance, Index cells) {
      Group& group = by_cells_[cells];
      ++group.count;
      distances_ += distance;
      for (std::size_t at = 0; at < kGrid.size(); ++at)
        group.products[at].multiply(1 + kGrid[at] * distance);
    }

    double draw_heaviness(Generator& rng) const {
      std::array<double, kGrid.size() + 1> logs{};
      logs.back() = std::log(kGrid.size()) - 0.5 * distances_;
      for (Index cells = 0; cells < std::ssize(by_cells_); ++cells) {
        const auto& [count, products] = by_cells_[cells];
        for (std::size_t at = 0; count > 0 && at < kGrid.size(); ++at) {
          logs[at] += count * log_constant(kGrid[at], cells) -
                      0.5 * (1 / kGrid[at] + cells) * products[at].log();
        }
      }
      const auto chosen = static_cast<std::size_t>(categorical_from_logs(rng, logs));
      return chosen < kGrid.size() ? kGrid[chosen] : 0;
    }

   private:
    static constexpr std::array kGrid{1 / 3.0,  1 / 4.0,  1 / 6.0, 1 / 8.0,
                                      1 / 12.0, 1 / 20.0, 1 / 40.0};
    struct Group {
      double count = 0;
      std::array<LogProduct, kGrid.size()> products;
    };
    std::vector<Group> by_cells_;
    double distances_ = 0;
  };

 private:
  bool learned_;
  double heaviness_ = 0;
};

}  // namespace dimmix::normal_family
