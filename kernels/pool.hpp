#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace regioncap {

// Threads that claim a job's tasks one at a time. A job waits for its tasks and never for a thread, so a core that is
// busy with other work slows it only by the share that it takes.
class Pool {
 public:
  explicit Pool(int threads);
  ~Pool();

  int size() const { return static_cast<int>(threads_.size()) + 1; }

  // Calls body(task, worker) for every task, and rethrows what it throws. The caller is worker 0.
  template <class Body>
  void run(int64_t tasks, const Body& body) {
    if (tasks == 1) return body(0, 0);
    start(tasks, &body,
          [](const void* erased, int64_t task, int worker) { (*static_cast<const Body*>(erased))(task, worker); });
  }

 private:
  using Call = void (*)(const void* body, int64_t task, int worker);

  // A place to wait: by spinning at first, since the next job is usually microseconds away, and then asleep.
  class Signal {
   public:
    template <class Ready>
    void await(Ready ready);
    void notify();

   private:
    std::mutex mutex_;
    std::condition_variable condition_;
    std::atomic<int> sleepers_{0};
  };

  void start(int64_t tasks, const void* body, Call call);
  void serve(int worker);
  void drain(int worker);
  void stop();

  // The current job. A thread reads these only while it holds a task, when they cannot change.
  const void* body_ = nullptr;
  Call call_ = nullptr;
  int64_t tasks_ = 0;

  alignas(64) std::atomic<int64_t> unclaimed_{0};
  alignas(64) std::atomic<int64_t> unfinished_{0};
  alignas(64) std::atomic<bool> stopping_{false};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
  Signal posted_, finished_;
  std::vector<std::thread> threads_;
};

// Keeps oneDNN on the calling thread while it lives. The pool does the threading, because OpenMP's barriers stall
// whenever one of its threads loses its core.
class WithoutOpenMP {
 public:
  WithoutOpenMP();
  ~WithoutOpenMP();

 private:
  int previous_;
};

}  // namespace regioncap
