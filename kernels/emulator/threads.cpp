#include "threads.hpp"

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstdarg>
#include <cstdio>
#include <numeric>
#include <random>

#include "watch.hpp"

namespace regioncap::cuda {
uint3 threadIdx, blockIdx, blockDim, gridDim;
}

namespace regioncap::emulator {

Moment now;
char* const stacks = static_cast<char*>(mmap(nullptr, kMaxThreads* kStackBytes, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));

namespace {

// Boost.Context's lower level, since a faulty thread has to be dropped where it stands, without unwinding.
namespace context = boost::context::detail;

struct Thread {
  context::fcontext_t paused;  // null until it starts
  char* stack;
  uint3 index;
};

struct Warp {
  void* operands[kWarpSize];
  WarpWork work;
  int waiting;
  uint16_t syncs;
  std::vector<int> order;  // of its threads
};

uint3 coordinates(uint64_t index, dim3 size) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

// 0 to count - 1, in the order that this launch uses.
std::vector<int> order_for(uint32_t launch, size_t count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (launch % 3 == 1) std::reverse(order.begin(), order.end());
  if (launch % 3 == 2) std::shuffle(order.begin(), order.end(), std::minstd_rand(launch));
  return order;
}

class Block {
 public:
  Block(dim3 size, uint32_t launch, const std::function<void()>& body)
      : threads_(size.x * size.y * size.z),
        warps_((threads_.size() + kWarpSize - 1) / kWarpSize),
        order_(order_for(launch, threads_.size())),
        body_(body) {
    for (const int thread : order_) {
      threads_[thread].index = coordinates(thread, size);
      warps_[thread / kWarpSize].order.push_back(thread);
    }
    // Uneven starts keep the stacks out of each other's cache sets.
    for (size_t i = 0; i < threads_.size(); ++i) idle_stacks_.push_back(stacks + (i + 1) * kStackBytes - i % 64 * 320);
    running = this;
  }

  std::string run() {
    ++now.barriers;
    for (Thread& thread : threads_) thread.paused = nullptr;
    ready_ = order_;
    alive_ = threads_.size();
    while (!ready_.empty() && fault_.empty()) {
      const int next = ready_.back();
      ready_.pop_back();
      resume(next);
    }
    if (fault_.empty() && alive_ > 0)
      return "a deadlock: some lanes wait for the rest of their warp, which never comes";
    return fault_;
  }

  int barrier(bool vote) {
    votes_ += vote;
    ++at_barrier_;
    open_barrier();
    pause();
    return counted_votes_;
  }

  void meet(WarpWork work, void* operands) {
    Warp& warp = warps_[now.thread / kWarpSize];
    if (warp.waiting > 0 && warp.work != work) fault("the lanes of a warp meet at different instructions");
    warp.work = work;
    warp.operands[now.thread % kWarpSize] = operands;
    if (++warp.waiting == kWarpSize) {
      warp.waiting = 0;
      work ? work(warp.operands) : void(++warp.syncs);
      ready_.insert(ready_.end(), warp.order.begin(), warp.order.end());  // so one warp runs far ahead of the others
    }
    pause();
  }

  [[noreturn]] void fail(const char* message) {
    char place[96];
    snprintf(place, sizeof place, ", in thread %d of block (%u, %u, %u)", now.thread, cuda::blockIdx.x,
             cuda::blockIdx.y, cuda::blockIdx.z);
    stop_watching();
    fault_ = std::string(message) + place;
    pause();
    __builtin_unreachable();
  }

  static inline Block* running;

 private:
  static void start(context::transfer_t from) {
    Block& block = *running;
    block.scheduler_ = from.fctx;
    block.body_();
    block.idle_stacks_.push_back(block.threads_[now.thread].stack);
    --block.alive_;
    block.open_barrier();
    block.pause();
  }

  void resume(int index) {
    Thread& thread = threads_[index];
    if (!thread.paused) {
      thread.stack = idle_stacks_.back();
      idle_stacks_.pop_back();
      thread.paused = context::make_fcontext(thread.stack, kStackBytes / 2, start);
    }
    now.thread = index;
    now.warp_syncs = warps_[index / kWarpSize].syncs;
    cuda::threadIdx = thread.index;
    thread.paused = context::jump_fcontext(thread.paused, nullptr).fctx;
  }

  void pause() { scheduler_ = context::jump_fcontext(scheduler_, nullptr).fctx; }

  // CUDA leaves a barrier undefined unless the whole block reaches it.
  void open_barrier() {
    if (at_barrier_ == 0 || at_barrier_ < alive_) return;
    if (alive_ < threads_.size()) fault("a barrier that some of the block's threads never reach");
    counted_votes_ = votes_;
    at_barrier_ = votes_ = 0;
    ++now.barriers;
    ready_ = order_;
  }

  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  const std::vector<int> order_;
  const std::function<void()>& body_;
  std::vector<int> ready_;
  std::vector<char*> idle_stacks_;
  context::fcontext_t scheduler_ = nullptr;
  size_t alive_ = 0, at_barrier_ = 0;
  int votes_ = 0, counted_votes_ = 0;
  std::string fault_;
};

}  // namespace

std::string run_grid(const cuda::Grid& grid, const std::function<void()>& thread) {
  static uint32_t launches = 0;
  Block block(grid.threads, ++launches, thread);
  cuda::blockDim = grid.threads;
  cuda::gridDim = grid.blocks;
  for (const int index : order_for(launches, uint64_t{grid.blocks.x} * grid.blocks.y * grid.blocks.z)) {
    cuda::blockIdx = coordinates(index, grid.blocks);
    start_block(grid.shared_bytes);
    if (std::string fault = block.run(); !fault.empty()) return fault;
  }
  return "";
}

void fault(const char* format, ...) {
  char message[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  Block::running->fail(message);
}

int barrier(bool vote) { return Block::running->barrier(vote); }

void meet_warp(unsigned lanes, WarpWork work, void* operands) {
  if (lanes != cuda::kAllLanes) fault("the emulator has only operations of whole warps");
  Block::running->meet(work, operands);
}

void sync_warp(unsigned lanes) { meet_warp(lanes, nullptr, nullptr); }

}  // namespace regioncap::emulator
