#include "dimmix/core/workers.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace dimmix {

Workers::Workers(Index n_threads) : scratches_(std::max<Index>(n_threads, 1)) {}

Workers::~Workers() {
  closing_ = true;
  announce();
  for (auto& thread : threads_) thread.join();
}

template <class Condition>
void Workers::await(Condition condition) {
  // The gap between two rounds is mostly shorter than a sleeping thread takes to wake.
  constexpr int kPolls = 2000;
  for (int poll = 0; poll < kPolls; ++poll) {
    if (condition()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, condition);
}

void Workers::announce() {
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
}

void Workers::share(Index n_tasks, std::function<void(Index, Scratch&)> task) {
  while (threads_.size() + 1 < scratches_.size()) {
    threads_.emplace_back(&Workers::serve, this, std::ref(scratches_[threads_.size() + 1]));
  }
  task_ = std::move(task);
  n_tasks_ = n_tasks;
  next_task_ = 0;
  n_busy_ = std::ssize(threads_);
  ++round_;
  announce();
  take_tasks(scratch());
  await([this] { return n_busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::take_tasks(Scratch& scratch) {
  try {
    for (Index number = next_task_++; number < n_tasks_; number = next_task_++) {
      task_(number, scratch);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
  }
}

void Workers::serve(Scratch& scratch) {
  for (Index served = 0;; ++served) {
    await([&] { return round_ > served || closing_; });
    if (closing_) return;
    take_tasks(scratch);
    if (--n_busy_ == 0) announce();
  }
}

RowTasks::RowTasks(Index n_rows, double row_cost, Index most_tasks)
    : n_rows_(n_rows), length_(kAlignment), size_(n_rows > 0 ? 1 : 0) {
  constexpr double kLeastTaskCost = 8'000;
  if (n_rows <= kAlignment) return;  // The divisions below would rival the work of so few rows.
  const double wanted = std::clamp<double>(n_rows * row_cost / kLeastTaskCost, 1, most_tasks);
  const auto n_tasks = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(wanted)));
  length_ = padded((n_rows + n_tasks - 1) / n_tasks, kAlignment);
  size_ = (n_rows + length_ - 1) / length_;
}

}  // namespace dimmix
