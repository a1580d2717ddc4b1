#include "dimmix/franchise/group_law.hpp"

#include "dimmix/core/buffer.hpp"
#include "dimmix/core/special.hpp"
#include "dimmix/random/variates.hpp"

namespace dimmix {
namespace {

PartitionLaw without_discount(PartitionLaw law) {
  require(law.discount() == 0, "a franchise's chain does not serve a discount above 0");
  return law;
}

}  // namespace

GroupLaw::GroupLaw(PartitionLaw law, std::optional<GammaPrior> concentration)
    : law_(without_discount(std::move(law))),
      concentration_(law_.concentration(), concentration, "the groups' concentration") {}

double GroupLaw::most_tables() const {
  return is_finite() ? law_.count_prior()->highest() : kInfinity;
}

void GroupLaw::seat(Label dish, Index count, double share, Generator& rng,
                    std::vector<Table>& tables) {
  if (count == 1 || (is_finite() && share == 1)) {
    tables.push_back({dish, static_cast<std::int32_t>(count)});
    return;
  }
  // An item sits beside an earlier one, or else at an atom of its own choosing. The second case is
  // sitting beside itself, so that no branch depends on which.
  const double mass = concentration() * share;
  const double atoms_per_mass = is_finite() ? 1 / concentration() : 0;
  std::int32_t* seats = room(seats_, 2 * count + 1);
  std::int32_t* sizes = seats + count;
  std::fill_n(sizes, count + 1, 0);
  seats[0] = 0;
  sizes[0] = 1;
  std::int32_t n_tables = 1;
  for (Index item = 1; item < count; ++item) {
    const auto earlier = static_cast<double>(item);
    const double level = uniform(rng) * (earlier + mass);
    const double atom = is_finite() ? (level - earlier) * atoms_per_mass : kInfinity;
    const double last = std::min<double>(n_tables, is_finite() ? share - 1 : kInfinity);
    const auto own = static_cast<std::int32_t>(std::clamp(atom, 0.0, last));
    seats[item] = own;
    const std::int32_t table = seats[static_cast<Index>(std::min(level, earlier))];
    seats[item] = table;
    ++sizes[table];
    n_tables += table == n_tables;
  }
  for (Index table = 0; table < n_tables; ++table) tables.push_back({dish, sizes[table]});
}

double GroupLaw::first_breadth(Index n_tables, Generator& rng) {
  if (!is_finite()) return 1;
  const double drawn = law_.draw_n_components(0, 0, rng);
  return law_.count_prior()->next_count(std::max(drawn, static_cast<double>(n_tables)));
}

bool GroupLaw::allows(double breadth, Index n_tables) const {
  if (!is_finite()) return breadth == 1;
  return breadth >= static_cast<double>(n_tables) && breadth <= CountSeries::kLargestDraw &&
         breadth == std::floor(breadth) && law_.count_prior()->log_pmf(breadth) > -kInfinity;
}

double GroupLaw::update_breadth(double breadth, Index n_items, Index n_tables, bool from_prior,
                                Generator& rng) {
  const CountPrior& prior = *law_.count_prior();
  const auto t = static_cast<double>(n_tables);
  double proposal = 0;
  if (from_prior) {
    proposal = law_.draw_n_components(0, 0, rng);
  } else {
    const Index reach = 4 + n_tables / 4;
    const Index step = uniform_index(rng, 2 * reach) - reach;
    proposal = breadth + static_cast<double>(step + (step >= 0));
  }
  if (proposal < t || proposal > CountSeries::kLargestDraw) return breadth;
  const auto log_density = [&](double count) {
    return (from_prior ? 0 : prior.log_pmf(count)) + quick_log_rising(count - t + 1, n_tables) -
           quick_log_rising(concentration() * count, n_items);
  };
  return accept(rng, log_density(proposal) - log_density(breadth)) ? proposal : breadth;
}

void GroupLaw::update_concentration(const std::function<double(double)>& log_likelihood,
                                    Generator& rng) {
  concentration_.update(log_likelihood, rng);
  law_.set_concentration(concentration_.value());
}

double GroupLaw::log_group_factor(double breadth, Index n_items, Index n_tables) const {
  const double seated = -quick_log_rising(concentration() * breadth, n_items);
  if (!is_finite()) return seated;
  return seated + law_.count_prior()->log_pmf(breadth) +
         quick_log_rising(breadth - static_cast<double>(n_tables) + 1, n_tables);
}

double GroupLaw::log_table_factor(Index size) const {
  return std::log(concentration()) + quick_log_rising(1 + join_offset(), size - 1);
}

void GroupLaw::archive(Archive& archive) {
  concentration_.archive(archive, "group_concentration");
  law_.set_concentration(concentration_.value());
}

}  // namespace dimmix
