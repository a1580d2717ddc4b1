#include <cstdio>
#include <dimmix/dimmix.hpp>

int main() {
  const std::vector<double> values{1.03, 0.71, 1.38, 0.94, 1.17, 0.62, 1.26, 0.85,
                                   6.12, 5.77, 6.41, 5.93, 6.28, 5.59, 6.04};
  const dimmix::Mixture model(dimmix::mfm(), dimmix::student_t(dimmix::table(values)));
  const dimmix::Posterior posterior = dimmix::fit(model, {.seed = 1});
  const dimmix::Clusters clusters = dimmix::estimate_clusters(model, posterior);
  std::printf("%td clusters, with probability %.2f\n", clusters.size(),
              posterior.pmf("n_clusters").at(clusters.size()));
  for (const auto& parameters : clusters.parameters) std::printf("mean %.2f\n", parameters[0]);
}
