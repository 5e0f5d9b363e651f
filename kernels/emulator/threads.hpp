// The threads of a kernel. Each is a fibre, which runs until it has to wait for others; blocks run one after another.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cuda/primitives.cuh"

namespace regioncap::emulator {

using cuda::kWarpSize;

constexpr int kMaxThreads = 1024;
constexpr size_t kStackBytes = 128 << 10;

// Runs a kernel, and returns its first fault or "". Successive kernels run their blocks and threads forward, backward
// and shuffled.
std::string run_grid(const cuda::Grid& grid, const std::function<void()>& thread);

// Ends the kernel at once, from one of its threads.
[[noreturn]] void fault(const char* format, ...) __attribute__((format(printf, 1, 2)));

// Where a thread stands. Two accesses are ordered if a barrier, or their own warp's __syncwarp, lies between them.
struct Moment {
  uint32_t barriers = 0;  // counted over all blocks, so that no block sees another's accesses
  uint16_t warp_syncs = 0;
  int16_t thread = 0;
};
extern Moment now;

extern char* const stacks;  // of all threads
inline bool on_a_stack(const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(stacks) < kMaxThreads * kStackBytes;
}

// Waits for the whole warp. Then `work` runs once, on every lane's operands, which also take its results.
using WarpWork = void (*)(void* const (&operands)[kWarpSize]);
void meet_warp(unsigned lanes, WarpWork work, void* operands);

}  // namespace regioncap::emulator
