#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <utility>

#include "localdr/execution.hpp"

namespace localdr {

/// Throws `Cancelled` if the job that this thread works for has been cancelled. Any loop that can
/// run for long calls it; outside a job it does nothing.
void checkpoint();

/// One public call: its threads, progress and cancellation. Make it on the stack of that call.
class Job {
 public:
  /// `total` is the work that `advance` will report, in any unit.
  Job(const Execution& execution, Index total);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  int threads() const { return threads_; }

  /// Adds to the total, once it is known that there is more to do.
  void expect(Index work) { total_ += work; }
  /// Any thread may call this.
  void advance(Index work) { done_ += work; }
  /// Reports that all is done. Call it before changing a model: it may still cancel.
  void finish();

  /// Runs `work` on `threads` threads, this one among them, and rethrows the first exception.
  /// Threads start anew for each call, which keeps `fork` safe.
  void run(int threads, const std::function<void()>& work);

 private:
  friend void checkpoint();
  void report(Index done);
  void report_if_due();

  const Execution& execution_;
  const int threads_;
  Index total_;
  Job* const outer_job_;
  const bool outer_reports_;
  std::atomic<Index> done_{0};
  std::atomic<bool> stopping_{false};
  std::chrono::steady_clock::time_point last_report_;
};

/// Marks this thread as one of several in a loop, for as long as it lives.
class SharedLoop {
 public:
  explicit SharedLoop(bool shared) : outer_(std::exchange(running, running || shared)) {}
  ~SharedLoop() { running = outer_; }
  SharedLoop(const SharedLoop&) = delete;
  SharedLoop& operator=(const SharedLoop&) = delete;

  static inline thread_local bool running = false;

 private:
  const bool outer_;
};

/// Covers [0, count) in chunks of `chunk`, whose bounds do not depend on the thread count.
/// Each thread calls `make_worker()` once, and the result with (begin, end) for each of its chunks.
/// Starting a thread costs about 20 µs, so a chunk should take longer than that. A loop inside
/// one that already has several threads starts no more.
template <class MakeWorker>
void parallel_for(Job& job, Index count, Index chunk, MakeWorker make_worker,
                  Index max_threads = Eigen::NumTraits<Index>::highest()) {
  const Index chunks = (count + chunk - 1) / chunk;
  if (chunks == 0) return;
  if (SharedLoop::running) max_threads = 1;
  const Index threads = std::clamp<Index>(std::min(chunks, max_threads), 1, job.threads());
  std::atomic<Index> next{0};
  job.run(static_cast<int>(threads), [&] {
    const SharedLoop loop(threads > 1);
    auto worker = make_worker();
    for (Index begin = next.fetch_add(chunk); begin < count; begin = next.fetch_add(chunk)) {
      checkpoint();
      worker(begin, std::min(begin + chunk, count));
    }
  });
}

}  // namespace localdr
