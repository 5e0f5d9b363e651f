#include "gpu.hpp"

#include <cstdlib>

#include "threads.hpp"
#include "watch.hpp"

void CUstream_st::enqueue(regioncap::emulator::Work work) {
  capturing ? capturing->work.push_back(std::move(work)) : queue.push_back(std::move(work));
}

void CUstream_st::advance(uint64_t position) {
  for (; done < position; ++done, queue.pop_front()) {
    if (gpu->fault.empty()) gpu->fault = queue.front()();
  }
}

namespace regioncap::emulator {

std::mutex machine;
thread_local CUcontext current = nullptr;
thread_local CUstream capturing = nullptr;

int64_t setting(const char* name, int64_t usual) {
  const char* text = std::getenv((std::string("REGIONCAP_EMULATOR_") + name).c_str());
  return text ? std::atoll(text) : usual;
}

void submit(CUstream stream, Work work) {
  const std::lock_guard lock(machine);
  if (!current || !current->streams.count(stream)) throw std::runtime_error("the stream is not of the current context");
  if (host_touched_device()) current->fault = "host code touched the device's memory";
  if (!current->fault.empty()) throw std::runtime_error(current->fault);
  stream->enqueue(std::move(work));
}

void launch(cudaStream_t stream, const cuda::Grid& grid, void (*thread)(const void*),
            std::shared_ptr<const void> call) {
  const dim3 &blocks = grid.blocks, &threads = grid.threads;
  const uint64_t block_size = uint64_t{threads.x} * threads.y * threads.z;
  if (block_size == 0 || block_size > kMaxThreads || threads.z > 64 || std::min({blocks.x, blocks.y, blocks.z}) == 0 ||
      blocks.x > INT32_MAX || std::max(blocks.y, blocks.z) > UINT16_MAX || grid.shared_bytes > kMostSharedBytes) {
    throw std::runtime_error("a launch is empty, or larger than a GPU allows");
  }
  submit(stream, [=, granted = granted_permits(), gpu = current]() -> std::string {
    std::vector<cuda::Permit> permits = granted;
    for (cuda::Permit& permit : permits) {
      if (permit.rows_in_use && !gpu->heap.holds(permit.rows_in_use, sizeof(int32_t)))
        return "the row counts are not allocated";
      if (permit.rows_in_use) permit.rows = *permit.rows_in_use;
      const int64_t bytes = permit.rows == 0 ? 0 : (permit.rows - 1) * permit.stride_bytes + permit.row_bytes;
      if (!gpu->heap.holds(permit.first, bytes)) return "a step's tensor is not in memory that this GPU has allocated";
    }
    start_watching(std::move(permits));
    const std::string fault = run_grid(grid, [&] { thread(call.get()); });
    stop_watching();
    return fault;
  });
}

}  // namespace regioncap::emulator
