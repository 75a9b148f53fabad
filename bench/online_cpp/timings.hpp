#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <localdr/types.hpp>
#include <vector>

/// Thread CPU time. POSIX only.
inline double microseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e6 * static_cast<double>(now.tv_sec) + 1e-3 * static_cast<double>(now.tv_nsec);
}

/// The time of each step. If the same steps are timed again, each keeps its shortest time, since
/// interference from other programs only ever adds to it.
class Timings {
 public:
  template <class Call>
  void time_each(localdr::Index count, Call call) {
    times_.resize(count, HUGE_VAL);
    for (localdr::Index i = 0; i < count; ++i) {
      const double start = microseconds();
      call(i);
      times_[i] = std::min(times_[i], microseconds() - start);
    }
  }

  void print(const char* name, double nmse) {
    std::sort(times_.begin(), times_.end());
    std::printf("%-30s %8.4f", name, nmse);
    for (const double share : {0.5, 0.99, 0.999, 1.0}) {
      const auto rank = static_cast<std::size_t>(share * static_cast<double>(times_.size() - 1));
      std::printf(" %8.1f", times_[rank]);
    }
    std::printf("\n");
  }

 private:
  std::vector<double> times_;
};
