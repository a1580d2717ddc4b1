// The posterior of a tiny feature model, from its generative form. It uses nothing of the library.
#pragma once

#include <bit>
#include <cmath>
#include <functional>
#include <vector>

namespace enumeration {

/// A feature is the set of its rows, as bits. These are a matrix's features, in no order.
using Features = std::vector<unsigned>;
using Table = std::vector<std::vector<double>>;

/// What is compared: whether there are 0, 1, ... 4 features, and the entries of Z Zᵀ.
inline std::vector<double> statistics(const Features& features, int n) {
  std::vector<double> values(5);
  if (features.size() < values.size()) values[features.size()] = 1;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      values.push_back(0);
      for (const unsigned rows : features) values.back() += (rows >> i) & (rows >> j) & 1U;
    }
  }
  return values;
}

/// The product of the factorials of how often each feature is repeated, in a sorted list.
inline double repeats(const Features& features) {
  double product = 1;
  for (std::size_t at = 1, run = 1; at < features.size(); ++at) {
    run = features[at] == features[at - 1] ? run + 1 : 1;
    product *= run;
  }
  return product;
}

using Prior = std::function<double(const Features&, int n)>;

/// S features fall among the patterns of rows as a multinomial, with a Pólya urn's probabilities.
inline Prior finite(const std::function<double(int)>& pmf, double a, double b) {
  return [=](const Features& features, int n) {
    const auto urn = [&](int ones) {
      double chance = 1;
      for (int i = 0; i < n; ++i) chance *= (i < ones ? a + i : b + (i - ones)) / (a + b + i);
      return chance;
    };
    const int t = static_cast<int>(features.size());
    double sum = 0;
    for (int s = t; s < t + 30; ++s) {
      sum += pmf(s) * std::tgamma(s + 1) / std::tgamma(s - t + 1) * std::pow(urn(0), s - t);
    }
    for (const unsigned rows : features) sum *= urn(std::popcount(rows));
    return sum / repeats(features);
  };
}

/// Each pattern comes up a Poisson number of times, as the buffet's customers make it.
inline Prior buffet(double alpha) {
  return [=](const Features& features, int n) {
    double chance = 1 / repeats(features);
    for (int i = 0; i < n; ++i) chance *= std::exp(-alpha / (i + 1));
    for (const unsigned rows : features) {
      for (int i = std::countr_zero(rows), ones = 0; i < n; ++i) {
        const bool takes = ((rows >> i) & 1U) != 0;
        chance *= (ones == 0 ? alpha : takes ? ones : i + 1 - ones) / (i + 1.0);
        ones += takes ? 1 : 0;
      }
    }
    return chance;
  };
}

/// Each column of the data is normal across the rows. A huge variance stands for a flat intercept.
inline double likelihood(const Table& data, const Features& features, double noise, double feature,
                         bool intercept) {
  const int n = static_cast<int>(data.size());
  double density = 1;
  for (std::size_t column = 0; column < data[0].size(); ++column) {
    Table covariance(n, std::vector<double>(n, intercept ? 1e6 : 0));
    std::vector<double> left(n);
    for (int i = 0; i < n; ++i) {
      left[i] = data[i][column];
      covariance[i][i] += noise * noise;
      for (int j = 0; j < n; ++j) {
        for (const unsigned rows : features) {
          covariance[i][j] += feature * feature * ((rows >> i) & (rows >> j) & 1U);
        }
      }
    }
    // Condition on one observed cell after another.
    for (int i = 0; i < n; ++i) {
      if (std::isnan(left[i])) continue;
      density *=
          std::exp(-0.5 * left[i] * left[i] / covariance[i][i]) / std::sqrt(covariance[i][i]);
      for (int j = i + 1; j < n; ++j) {
        const double slope = covariance[j][i] / covariance[i][i];
        left[j] -= slope * left[i];
        for (int k = i + 1; k < n; ++k) covariance[j][k] -= slope * covariance[i][k];
      }
    }
  }
  return density;
}

/// Every sorted list of at most `most` features.
inline std::vector<Features> all_matrices(int n, std::size_t most) {
  std::vector<Features> all{{}};
  for (std::size_t at = 0; at < all.size() && all[at].size() < most; ++at) {
    for (unsigned rows = all[at].empty() ? 1 : all[at].back(); rows < (1U << n); ++rows) {
      Features longer = all[at];
      longer.push_back(rows);
      all.push_back(std::move(longer));
    }
  }
  return all;
}

class Average {
 public:
  void add(double weight, const std::vector<double>& values) {
    sums_.resize(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) sums_[at] += weight * values[at];
    total_ += weight;
  }
  [[nodiscard]] double operator[](std::size_t at) const { return sums_[at] / total_; }

 private:
  std::vector<double> sums_;
  double total_ = 0;
};

}  // namespace enumeration
