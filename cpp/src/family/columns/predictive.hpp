#pragma once

#include "family/columns/part.hpp"

namespace dimmix::columns_family {

class ProductPredictive final : public Predictive {
 public:
  /// Null unless every part has a predictive.
  static std::unique_ptr<Predictive> of(const std::vector<Part>& parts) {
    auto product = std::make_unique<ProductPredictive>();
    for (const Part& part : parts) {
      product->factors_.push_back({&part, part->predictive()});
      if (!product->factors_.back().predictive) return nullptr;
    }
    return product;
  }

  void set_cluster(Label cluster, ConstValues statistics) override {
    for (const auto& [part, predictive] : factors_) {
      predictive->set_cluster(cluster, part->statistics(statistics));
    }
  }

  void set_window(Rows rows) override {
    for (const Factor& factor : factors_) factor.predictive->set_window(rows);
  }

  void score(Label cluster, const Label* labels, double offset, double member_offset,
             float* out) override {
    std::fill_n(out, kWindow, 0.0F);
    alignas(64) std::array<float, kWindow> scores{};
    for (const auto& [part, predictive] : factors_) {
      predictive->score(cluster, labels, part->share_of(offset), part->share_of(member_offset),
                        scores.data());
      add_scores(scores.data(), kWindow, out);
    }
  }

 private:
  struct Factor {
    const Part* part;
    std::unique_ptr<Predictive> predictive;
  };

  std::vector<Factor> factors_;
};

}  // namespace dimmix::columns_family
