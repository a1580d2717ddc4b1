// HMFM and the HDP: topics that documents share, and clusters that groups of rows share.
#include <cstdio>
#include <dimmix/dimmix.hpp>

using namespace dimmix;

namespace {

const FitOptions kOptions{.seed = 1, .n_warmup = 200, .n_draws = 200};

/// Each document uses the words of one of three topics, which have ten words each.
WordEmissions simulate_documents() {
  Generator rng(1);
  std::vector<Index> starts{0};
  std::vector<std::int32_t> words;
  std::vector<std::int32_t> counts;
  for (int document = 0; document < 45; ++document) {
    for (int word = 0; word < 10; ++word) {
      words.push_back(10 * (document % 3) + word);
      counts.push_back(static_cast<std::int32_t>(uniform_index(rng, 5)));
    }
    starts.push_back(std::ssize(words));
  }
  return topics({.starts = starts, .words = words, .counts = counts, .n_words = 30});
}

void count_topics(const char* name, const Levels& levels) {
  const Posterior posterior =
      fit(Franchise(levels.top, levels.group, simulate_documents()), kOptions);
  const std::vector<double> pmf = posterior.pmf("n_clusters");
  const auto likeliest = std::ranges::max_element(pmf);
  std::printf("%s: %td topics, with probability %.2f\n", name, likeliest - pmf.begin(), *likeliest);
}

/// Four groups draw on two clusters, each group in its own proportions.
void cluster_rows_in_groups() {
  Generator rng(1);
  std::vector<double> values;
  std::vector<Label> groups;
  for (int row = 0; row < 200; ++row) {
    groups.push_back(row % 4);
    values.push_back((uniform(rng) < 0.25 * groups.back() ? 20 : 0) + normal(rng));
  }
  const auto [top, group] = hmfm();
  const Posterior posterior =
      fit(Franchise(top, group, student_t(table(values)), groups), kOptions);
  std::printf("Rows in groups: %d clusters\n", std::ranges::max(estimate_labels(posterior)) + 1);
}

}  // namespace

int main() {
  count_topics("HMFM", hmfm());
  count_topics("HDP", hdp());
  cluster_rows_in_groups();
}
