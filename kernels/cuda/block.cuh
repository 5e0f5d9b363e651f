// Work that a whole block does together. Blocks are one-dimensional, of whole warps.
#pragma once

#include "device.cuh"

namespace regioncap::cuda {

constexpr int kMaxThreads = 1024;

// A power of two of threads: one for each item, as far as a block goes.
inline unsigned threads_for(int64_t items) {
  unsigned threads = kWarpSize;
  while (threads < items && threads < kMaxThreads) threads *= 2;
  return threads;
}

using WarpSums = float[kMaxThreads / kWarpSize];

// Every thread gets the same sum.
__device__ inline float block_sum(float value, WarpSums& sums) {
  const unsigned lane = threadIdx.x % kWarpSize;
  value = warp_sum(value);
  if (lane == 0) sums[threadIdx.x / kWarpSize] = value;
  __syncthreads();
  value = warp_sum(lane < blockDim.x / kWarpSize ? sums[lane] : 0);
  __syncthreads();
  return value;
}

}  // namespace regioncap::cuda
