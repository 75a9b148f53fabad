#include "support/job.hpp"

#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#if defined(__linux__)
#include <sched.h>
#endif

#include "support/validation.hpp"

namespace localdr {
namespace {

constexpr std::chrono::milliseconds kReportInterval{50};

thread_local Job* current_job = nullptr;
thread_local bool thread_reports = false;  // only the calling thread may run the callback

// More threads than this gain nothing, and each has a workspace of its own.
constexpr long kMostThreadsPerCore = 4;

long read_thread_limit() noexcept {
  const char* variable = std::getenv("OMP_NUM_THREADS");
  return variable ? std::strtol(variable, nullptr, 10) : 0;
}

// joblib and Dask set this variable before they start a worker. It is read once, when the library
// is loaded, because Dask also leaves it set in the process that started the workers.
const long thread_limit = read_thread_limit();

long machine_cores() {
  static const long cores = std::max(1L, static_cast<long>(std::thread::hardware_concurrency()));
  return cores;
}

long usable_cores() {
  long cores = machine_cores();
#if defined(__linux__)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  return thread_limit > 0 ? std::min(cores, thread_limit) : cores;
}

}  // namespace

int thread_count(int n_jobs) {
  require(n_jobs != 0, "n_jobs must be a positive count, or -1 for all cores, got 0");
  if (n_jobs < 0) return static_cast<int>(std::max(1L, usable_cores() + 1 + n_jobs));
  return static_cast<int>(std::min<long>(n_jobs, kMostThreadsPerCore * machine_cores()));
}

void checkpoint() {
  if (!current_job) return;
  if (current_job->stopping_.load(std::memory_order_relaxed)) throw Cancelled();
  if (thread_reports) current_job->report_if_due();
}

Job::Job(const Execution& execution, Index total)
    : execution_(execution),
      threads_(thread_count(execution.n_jobs)),
      total_(total),
      outer_job_(current_job),
      outer_reports_(thread_reports) {
  report(0);
  current_job = this;
  thread_reports = true;
}

Job::~Job() {
  current_job = outer_job_;
  thread_reports = outer_reports_;
}

void Job::finish() { report(total_); }

void Job::report(Index done) {
  if (!execution_.progress) return;
  if (!execution_.progress(done, total_)) throw Cancelled();
  last_report_ = std::chrono::steady_clock::now();
}

void Job::report_if_due() {
  if (execution_.progress && std::chrono::steady_clock::now() - last_report_ >= kReportInterval) {
    report(std::min(done_.load(), total_));
  }
}

void Job::run(int threads, const std::function<void()>& work) {
  if (threads <= 1) return work();

  std::mutex mutex;
  std::condition_variable helper_finished;
  std::size_t finished = 0;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      stopping_ = true;
    }
  };
  const auto help = [&] {
    current_job = this;
    guarded(work);
    const std::lock_guard lock(mutex);
    ++finished;
    helper_finished.notify_one();
  };

  std::vector<std::thread> helpers;
  const auto wait_for_helpers = [&] {
    std::unique_lock lock(mutex);
    return helper_finished.wait_for(lock, kReportInterval,
                                    [&] { return finished == helpers.size(); });
  };
  guarded([&] {
    for (int i = 1; i < threads; ++i) helpers.emplace_back(help);
    work();
    while (!wait_for_helpers()) checkpoint();
  });
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace localdr
