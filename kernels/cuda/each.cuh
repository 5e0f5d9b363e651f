// The launch for ops whose every result is independent of the others.
#pragma once

#include "device.cuh"

namespace regioncap::cuda {

constexpr int kRowsPerBlock = 8;

template <int kBlocks, class Body>
__global__ void __launch_bounds__(kRowsPerBlock* kWarpSize, kBlocks) each_kernel(View like, int items, Body body) {
  const int rows = like.rows();
  for (int64_t row = blockIdx.y * kRowsPerBlock + threadIdx.y; row < rows; row += gridDim.y * kRowsPerBlock) {
    for (int64_t item = blockIdx.x * kWarpSize + threadIdx.x; item < items; item += gridDim.x * kWarpSize) {
      body(static_cast<int>(row), static_cast<int>(item));
    }
  }
}

// Calls body(row, item) for so many items in each of like's rows. A warp takes neighbouring items. For a body that
// needs many registers, kBlocks is the fewest blocks that a multiprocessor must hold.
template <int kBlocks = 0, class Body>
void for_each(Device& device, const View& like, int items, const Body& body) {
  const unsigned across = device.enough_blocks(divide_up(items, kWarpSize));
  const unsigned down = divide_up(device.enough_blocks(across * divide_up(like.capacity, kRowsPerBlock)), across);
  device.launch(each_kernel<kBlocks, Body>, {{across, down}, {kWarpSize, kRowsPerBlock}}, like, items, body);
}

}  // namespace regioncap::cuda
