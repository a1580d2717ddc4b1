// One chain by hand: step it, look at each draw, save and restore it, and cancel it.
#include <cstdio>
#include <dimmix/dimmix.hpp>
#include <future>

using namespace dimmix;

int main() {
  const std::vector<double> values{-2.11, -1.73, -1.58, -0.24, 0.31, 1.92, 2.26, 2.47};
  const Mixture model(mfm(), student_t(table(values)));
  MixtureChain chain(model, /*seed=*/1);
  chain.warm_up();

  for (int step = 0; step < 5; ++step) {
    const Draws draw = chain.sample({.count = 1});
    std::printf("log joint %.1f, labels", draw.trace("log_joint").front());
    for (const Label label : chain.snapshot().labels) std::printf(" %d", label);
    std::puts("");
  }

  // The bytes could go to a file, for another process that makes the same model.
  const std::string bytes = to_bytes(chain.save());
  MixtureChain restored(model, /*seed=*/0);
  restored.restore(from_bytes(bytes));
  const Draws ours = chain.sample({.count = 100});
  if (restored.sample({.count = 100}).trace("log_joint") == ours.trace("log_joint")) {
    std::puts("The restored chain goes on with the same draws.");
  }

  std::atomic<bool> cancel = false;
  auto endless = std::async(std::launch::async, [&] { return chain.sample({.cancel = &cancel}); });
  endless.wait_for(std::chrono::milliseconds(50));
  cancel = true;
  std::printf("Cancelled after %zu draws.\n", endless.get().trace("n_clusters").size());
}
