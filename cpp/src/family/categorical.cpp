#include "dimmix/family/categorical.hpp"

#include "dimmix/random/variates.hpp"
#include "family/counts/dirichlet_family.hpp"

namespace dimmix {
namespace count_family {
namespace {

using Block = DirichletFamily::Block;

class CategoricalPredictive final : public Predictive {
 public:
  explicit CategoricalPredictive(const DirichletFamily& family) : family_(family) {}

  void set_cluster(Label cluster, ConstValues statistics) override {
    const ConstValues counts = family_.counts_of(statistics);
    const ConstValues added = family_.concentrations();
    auto& [stranger, member] = room(clusters_, cluster + 1)[cluster];
    stranger.resize(counts.size());
    member.resize(counts.size());
    for (const Block& block : family_.blocks()) {
      const ConstValues own = block.of(counts);
      const double seen = std::reduce(own.begin(), own.end());
      const double all_added = std::reduce(block.of(added).begin(), block.of(added).end());
      const double total = seen + all_added;
      const double without = seen - 1 + all_added;
      for (Index at = block.first; at < block.first + block.size; ++at) {
        stranger[at] = std::log((counts[at] + added[at]) / total);
        member[at] = counts[at] > 0 ? std::log((counts[at] - 1 + added[at]) / without) : 0;
      }
    }
  }

  void set_window(Rows rows) override { rows_ = rows; }

  void score(Label cluster, const Label* labels, double offset, double member_offset,
             float* out) override {
    const std::array components{Component{clusters_[cluster].stranger, offset},
                                Component{clusters_[cluster].member, member_offset}};
    std::array<float, 2 * kWindow> both{};
    family_.table().score(components, rows_, both.data(), kWindow);
    for (Index lane = 0; lane < kWindow; ++lane) {
      out[lane] = both[labels[lane] == cluster ? kWindow + lane : lane];
    }
  }

 private:
  struct LogChances {
    std::vector<double> stranger;
    std::vector<double> member;
  };

  const DirichletFamily& family_;
  std::vector<LogChances> clusters_;
  Rows rows_{0, 0};
};

/// Each level of each column is a feature, so a missing cell simply counts for none.
class Categorical final : public DirichletFamily {
 public:
  Categorical(CountTable table, std::vector<Block> columns, std::vector<double> concentrations)
      : DirichletFamily(std::move(table), std::move(columns), std::move(concentrations), 1) {
    measure_typical_density();
  }

  [[nodiscard]] std::unique_ptr<Family> clone() const override {
    return std::make_unique<Categorical>(*this);
  }

  [[nodiscard]] std::unique_ptr<Predictive> predictive() const override {
    return std::make_unique<CategoricalPredictive>(*this);
  }

  [[nodiscard]] Index row_size() const override { return std::ssize(blocks()); }

  void draw_row(ConstValues parameters, Values row, Generator& rng) const override {
    std::vector<double> logs(parameters.begin(), parameters.end());
    std::ranges::transform(blocks(), row.begin(), [&](const Block& block) {
      return static_cast<double>(categorical_from_logs(rng, block.of(Values(logs))));
    });
  }
};

std::vector<Block> levels_of(std::span<const ColumnScale> scales) {
  constexpr Index kMostInColumn = 100'000;
  constexpr Index kMostInAll = 10'000'000;
  std::vector<Block> columns;
  Index n_levels = 0;
  for (const ColumnScale& scale : scales) {
    require(scale.highest >= 0 && scale.highest < kMostInColumn, "column ", columns.size(),
            " has codes up to ", scale.highest, "; number its levels from 0, and keep to ",
            kMostInColumn, " of them");
    columns.push_back({n_levels, static_cast<Index>(scale.highest) + 1});
    n_levels += columns.back().size;
  }
  require(n_levels <= kMostInAll, "the columns have ", n_levels, " levels in all; the limit is ",
          kMostInAll);
  return columns;
}

// If the prior's mean were the column's own frequencies, lone rows would fit as well as one
// cluster does, and pay for no parameters. So its mean code keeps a distance from the column's.
void add_default_concentrations(Index n_levels, double mean_code, std::vector<double>& all) {
  constexpr double kDistance = 0.5;  // in standard deviations of equally likely codes
  if (n_levels == 1) return all.push_back(1);
  const auto count = static_cast<double>(n_levels);
  const auto standardised = [&](double code) {
    return (code - (count - 1) / 2) / std::sqrt((count * count - 1) / 12);
  };
  const double mean = standardised(mean_code);
  const double tilt = std::abs(mean) < kDistance ? mean - std::copysign(kDistance, mean) : 0;
  for (Index code = 0; code < n_levels; ++code) {
    all.push_back(1 + tilt * standardised(static_cast<double>(code)));
  }
}

CountTable table_of(DataView codes, const std::vector<Block>& columns) {
  CountTable table(columns.back().first + columns.back().size);
  for (Index row = 0; row < codes.n_rows; ++row) {
    for (Index column = 0; column < codes.n_columns; ++column) {
      if (std::isnan(codes.at(row, column))) continue;
      const auto code = static_cast<Index>(codes.at(row, column));
      require(code < columns[column].size, "row ", row, ", column ", column, " holds ", code,
              ", but the model knows only the codes up to ", columns[column].size - 1);
      table.add_entry(columns[column].first + code, 1);
    }
    table.end_row(0);
  }
  table.finish();
  return table;
}

}  // namespace
}  // namespace count_family

std::unique_ptr<Family> make_family(DataView codes, std::span<const ColumnScale> scales,
                                    const CategoricalPrior& prior) {
  using namespace count_family;
  check_whole_numbers(codes, "a category's code");
  require(std::ssize(scales) == codes.n_columns, "each column needs one scale");
  const std::vector<Block> columns = levels_of(scales);
  std::vector<double> concentrations;
  for (Index column = 0; column < codes.n_columns; ++column) {
    if (prior.concentration) {
      concentrations.insert(concentrations.end(), columns[column].size, *prior.concentration);
    } else {
      add_default_concentrations(columns[column].size, scales[column].mean, concentrations);
    }
  }
  return std::make_unique<Categorical>(table_of(codes, columns), columns,
                                       std::move(concentrations));
}

}  // namespace dimmix
