#pragma once

#include <functional>
#include <stdexcept>

#include "localdr/types.hpp"

namespace localdr {

/// How one call runs. It never changes the result.
struct Execution {
  /// A positive count of threads, capped at four for each core. -1 is the cores that this process
  /// may use, limited by OMP_NUM_THREADS as it was at start-up; -2 is one fewer, and so on.
  int n_jobs = -1;

  /// Called on the calling thread when the work starts, about every 50 ms, and when it ends.
  /// Return false to cancel: the call then throws `Cancelled` and changes nothing.
  std::function<bool(Index done, Index total)> progress;
};

/// The threads that `n_jobs` stands for.
int thread_count(int n_jobs);

/// Thrown when `Execution::progress` returns false.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled by the progress callback") {}
};

}  // namespace localdr
