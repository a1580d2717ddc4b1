#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dimmix/core/buffer.hpp"
#include "dimmix/core/types.hpp"
#include "dimmix/random/generator.hpp"

namespace dimmix {

/// Some rows of the data: a run of them, or a list.
class Rows {
 public:
  Rows(Index first, Index count) : first_(first), count_(count) {}
  explicit Rows(std::span<const Row> list) : list_(list.data()), count_(std::ssize(list)) {}

  [[nodiscard]] Index size() const { return count_; }
  [[nodiscard]] bool is_run() const { return list_ == nullptr; }
  Index operator[](Index at) const { return is_run() ? first_ + at : list_[at]; }
  [[nodiscard]] Rows part(Index first, Index count) const {
    return is_run() ? Rows(first_ + first, count) : Rows({list_ + first, list_ + first + count});
  }

 private:
  const Row* list_ = nullptr;
  Index first_ = 0;
  Index count_;
};

struct Component {
  ConstValues parameters;
  double log_weight = 0;
};

/// A cluster's posterior predictive density, for collapsed Gibbs sampling. It scores a window of
/// rows at a time, since most rows stay where they are and so leave the others' scores valid.
class Predictive {
 public:
  static constexpr Index kWindow = kernels::kGroup;

  virtual ~Predictive() = default;

  /// Takes note of a cluster's statistics, which may be those of no rows.
  virtual void set_cluster(Label cluster, ConstValues statistics) = 0;

  virtual void set_window(Rows rows) = 0;

  /// Writes kWindow log densities. A row whose label is `cluster` is scored as if it had been
  /// taken out, and gets `member_offset` added; the others get `offset`.
  virtual void score(Label cluster, const Label* labels, double offset, double member_offset,
                     float* out) = 0;
};

/// What a cluster emits: the data, their density given a cluster's parameters, and the prior on
/// those. A chain owns one Family, and with it the hyperparameters and latent values.
///
/// The chain stores each cluster's statistics and parameters, as arrays whose layout is the
/// family's own, except that statistics start with the number of rows and are all zero for none.
/// Const methods may be called by several threads at once.
class Family {
 public:
  virtual ~Family() = default;

  /// Copies should share the data.
  [[nodiscard]] virtual std::unique_ptr<Family> clone() const = 0;

  [[nodiscard]] virtual Index n_rows() const = 0;
  [[nodiscard]] virtual Index statistics_size() const = 0;
  [[nodiscard]] virtual Index parameter_size() const = 0;

  /// Makes row `order[i]` the i-th. Called once, before any copy is made.
  virtual void reorder(std::span<const Row> order) = 0;

  /// Overwrites `statistics` with those of at least one row.
  virtual void summarise(std::span<const Row> rows, Values statistics, Scratch& scratch) const = 0;

  /// The defaults suit statistics that are plain sums. `subtract` returns false if it lost too
  /// many digits, and the chain then summarises the rows afresh.
  virtual void add(ConstValues part, Values whole) const;
  virtual bool subtract(ConstValues part, Values whole) const;

  /// `out[component * stride + i]` = its log weight + the log density of `rows[i]` under it.
  /// `out` has room up to `padded(rows.size())`, and its values must stay above -∞.
  virtual void log_density(std::span<const Component> components, Rows rows, float* out,
                           Index stride, Scratch& scratch) const = 0;

  [[nodiscard]] virtual double log_likelihood(ConstValues statistics,
                                              ConstValues parameters) const = 0;
  [[nodiscard]] virtual double log_prior(ConstValues parameters) const = 0;

  /// Draws parameters afresh: from the prior given no rows, and from the posterior otherwise, or
  /// from an approximation to it if the family is not conjugate.
  virtual void propose(ConstValues statistics, Values parameters, Generator& rng) const = 0;
  [[nodiscard]] virtual double log_proposal(ConstValues statistics,
                                            ConstValues parameters) const = 0;

  [[nodiscard]] virtual bool is_conjugate() const { return true; }

  /// A step that keeps the parameters' posterior. Families that are not conjugate override it.
  virtual void update(ConstValues statistics, Values parameters, Generator& rng) const {
    propose(statistics, parameters, rng);
  }

  /// The log marginal likelihood; if the family is not conjugate, the log of an estimate of it
  /// that is unbiased over proposed parameters.
  [[nodiscard]] virtual double log_evidence(ConstValues statistics, ConstValues parameters) const {
    return log_prior(parameters) + log_likelihood(statistics, parameters) -
           log_proposal(statistics, parameters);
  }

  // All that follows is optional.

  /// Parameters that fit at least one row well. They only guide proposals.
  virtual void estimate(ConstValues statistics, Values parameters, Generator& rng) const {
    propose(statistics, parameters, rng);
  }

  /// Null makes collapsed sweeps keep the parameters, and sum out only the weights.
  [[nodiscard]] virtual std::unique_ptr<Predictive> predictive() const { return nullptr; }

  /// Moment-matching jumps need parameters that correspond one to one to expected statistics.
  /// This is the dimension of those, or 0 to do without. `log_prior` and `log_proposal` must then
  /// be densities over the expected statistics of one row.
  [[nodiscard]] virtual Index moment_dimension() const { return 0; }
  virtual void expect(ConstValues /*parameters*/, double /*count*/, Values /*statistics*/) const {}
  /// The inverse of `expect`. Returns false if no parameters have these statistics.
  [[nodiscard]] virtual bool match(ConstValues /*statistics*/, Values /*parameters*/) const {
    return false;
  }

  /// The learned hyperparameters, which `update_hyperparameters` draws given some components'
  /// parameters, with all others summed out.
  [[nodiscard]] virtual std::vector<double> hyperparameters() const { return {}; }
  virtual void set_hyperparameters(ConstValues /*values*/) {}
  virtual void update_hyperparameters(std::span<const Component> /*clusters*/, Generator& /*rng*/) {
  }
  [[nodiscard]] virtual double log_hyperprior() const { return 0; }
  /// The names of those that get a trace, and their values.
  [[nodiscard]] virtual std::vector<std::string> traced_names() const { return {}; }
  virtual void trace(Values /*out*/) const {}

  /// Latent values are unobserved parts of the rows, such as the digits that rounding hid.
  /// Statistics depend on them. The urgency is the share of sweeps, up to 1, on which they are
  /// worth redrawing in a cluster with these parameters.
  [[nodiscard]] virtual bool has_latents() const { return false; }
  [[nodiscard]] virtual double latent_urgency(ConstValues /*parameters*/) const { return 1; }
  virtual void start_latents(Generator& /*rng*/) {}
  /// Whether a row has missing cells that are latent values, and the densities with those summed
  /// out. A move that draws labels from these must call `redraw_latents` next.
  [[nodiscard]] virtual bool is_incomplete(Index /*row*/) const { return false; }
  virtual void log_observed_density(std::span<const Component> components, Rows rows, float* out,
                                    Index stride, Scratch& scratch) const {
    log_density(components, rows, out, stride, scratch);
  }
  /// Draws hyperparameters with latent values summed out, given all the rows in play. The same
  /// rule holds: `redraw_latents` comes next.
  virtual void update_latent_law(Rows /*rows*/, const Label* /*labels*/,
                                 std::span<const Component> /*by_label*/, Generator& /*rng*/) {}
  /// Threads may call this at once, on different rows.
  virtual void redraw_latents(Rows /*rows*/, const Label* /*labels*/,
                              std::span<const Component> /*by_label*/, Generator& /*rng*/) {}
  [[nodiscard]] virtual std::vector<double> latents() const { return {}; }
  virtual void set_latents(ConstValues /*values*/) {}

  /// Among the latent values may be a weight for each row, which is small if the row lies far out.
  [[nodiscard]] virtual bool has_row_weights() const { return false; }
  /// The terms that densities leave out, as a density of the weight's logarithm, up to a constant.
  [[nodiscard]] virtual double log_weight_density(Index /*row*/) const { return 0; }
  /// Multiplies the weight by what it would typically be under the parameters `to`, over that under
  /// `from`. With no parameters it is typically 1.
  virtual void carry_weight(Index /*row*/, ConstValues /*from*/, ConstValues /*to*/) {}

  /// Parameters whose density is, on average over such draws, the prior predictive density. It is
  /// used only where there is no Predictive.
  virtual void draw_for_new_cluster(Values parameters, Generator& rng) const;

  /// Simulation: the numbers in one row, and a row drawn given a cluster's parameters.
  [[nodiscard]] virtual Index row_size() const { return 0; }
  virtual void draw_row(ConstValues /*parameters*/, Values /*row*/, Generator& /*rng*/) const {}

  /// The form in which draws keep parameters, without what can be derived.
  [[nodiscard]] virtual Index stored_size() const { return parameter_size(); }
  virtual void store(ConstValues parameters, Values stored) const;
  virtual void restore(ConstValues stored, Values parameters) const;

  /// Roughly a row's log density. Moves subtract it, to keep digits in single precision.
  [[nodiscard]] virtual double typical_log_density() const { return 0; }

  /// Nominal nanoseconds, by which a chain counts its work in place of reading a clock.
  struct Costs {
    double density;  // of one row under one component
    double row;      // of summarising or gathering one row
    double cluster;  // of proposing one cluster's parameters
  };
  [[nodiscard]] virtual Costs costs() const;
};

}  // namespace dimmix
