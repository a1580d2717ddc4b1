#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "dimmix/core/buffer.hpp"

namespace dimmix {

/// The threads of one chain. Callers cut their work into tasks by its size alone, and combine the
/// results in task order, so that draws never depend on the number of threads.
class Workers {
 public:
  explicit Workers(Index n_threads = 1);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Calls `task(number, scratch)` for each number below `n_tasks`, and waits for them all.
  template <class Task>
  void run(Index n_tasks, Task task) {
    if (n_tasks > 1 && scratches_.size() > 1) return share(n_tasks, std::ref(task));
    for (Index number = 0; number < n_tasks; ++number) task(number, scratch());
  }

  /// The calling thread's working memory.
  Scratch& scratch() { return scratches_.front(); }

 private:
  void share(Index n_tasks, std::function<void(Index, Scratch&)> task);
  void take_tasks(Scratch& scratch);
  void serve(Scratch& scratch);
  template <class Condition>
  void await(Condition condition);
  void announce();

  std::vector<Scratch> scratches_;
  std::vector<std::thread> threads_;
  std::function<void(Index, Scratch&)> task_;
  Index n_tasks_ = 0;
  std::atomic<Index> next_task_ = 0;
  std::atomic<Index> round_ = 0;
  std::atomic<Index> n_busy_ = 0;
  std::atomic<bool> closing_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr failure_;
};

/// Consecutive rows, cut into equal tasks that start on multiples of kAlignment.
class RowTasks {
 public:
  static constexpr Index kAlignment = 256;

  /// `row_cost` is the work of one row: a task must outweigh handing it to a thread.
  RowTasks(Index n_rows, double row_cost, Index most_tasks = 64);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index first(Index task) const { return task * length_; }
  [[nodiscard]] Index last(Index task) const { return std::min(first(task + 1), n_rows_); }

 private:
  Index n_rows_;
  Index length_;
  Index size_;
};

}  // namespace dimmix
