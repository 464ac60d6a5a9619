// Threads, and Ctrl-C during native work.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace f2s {

// Throws if the user has pressed Ctrl-C. Costs one clock reading; call it from any long serial loop.
void check_interrupt();

// Calls work(item, worker) for each item below `items`, with worker below `threads`. The caller is worker 0.
// Items go to whichever worker is free, so a result must not depend on which worker got which item.
// The first exception stops the loop and is thrown again here.
template <class Work>
void parallel_for(size_t items, int threads, Work work) {
  std::atomic<size_t> next{0};
  std::exception_ptr failure;
  std::once_flag failed;
  const auto run = [&](int worker) {
    try {
      for (size_t item; (item = next++) < items;) {
        if (worker == 0) check_interrupt();
        work(item, worker);
      }
    } catch (...) {
      std::call_once(failed, [&] { failure = std::current_exception(); });
      next = items;
    }
  };
  std::vector<std::thread> workers;
  for (int worker = 1; worker < threads && size_t(worker) < items; ++worker)
    workers.emplace_back(run, worker);
  run(0);
  for (std::thread& worker : workers) worker.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace f2s
