// Takes the best few of many scores, in order, without sorting them all. Top-k and NMS ask for more only if they must.
#pragma once

#include "block.cuh"

namespace regioncap::cuda {

// A score and its index as one number that is larger for the better one: the higher score, then the lower index.
using Rank = unsigned long long;
constexpr Rank kUnranked = 0, kAboveAll = ~Rank{0};

__device__ inline Rank rank_of(float score, int index) {
  const uint32_t bits = __float_as_uint(score + 0.f);  // which makes -0 equal to 0
  const uint32_t ordered = bits >> 31 ? ~bits : bits | 0x80000000;
  return isnan(score) ? kUnranked : Rank{ordered} << 32 | ~static_cast<uint32_t>(index);
}

__device__ inline int index_of(Rank rank) { return ~static_cast<uint32_t>(rank); }

// The next best ranks, one to a thread in order.
struct Best {
  Rank own;  // kUnranked from thread `count` on
  Rank first, last;
  int count;  // 0 only if none are left
};

// Lives in shared memory. The block's size must be a power of two.
class Selector {
 public:
  // Returns the best of rank_at(0) to rank_at(size - 1) that are below `bound`: as a rule, `wanted` or a few more.
  template <class RankAt>
  __device__ Best next(const RankAt& rank_at, int size, Rank bound, int wanted) {
    const int threads = blockDim.x, thread = threadIdx.x;
    Rank own = kUnranked;
    for_ranks(rank_at, size, bound, [&](Rank rank) { own = rank > own ? rank : own; });
    own = sort(own, min(size, threads));
    if (size > threads) {
      // The n-th best of the threads' leaders is a floor that at least n ranks reach, and seldom many more.
      leaders_[thread] = own;
      int count = threads + 1;
      for (int place = min(wanted, threads / 2); count > threads; place /= 2) {
        if (thread == 0) count_ = 0;
        __syncthreads();
        const Rank floor = leaders_[place - 1];
        for_ranks(rank_at, size, bound, [&](Rank rank) {
          if (rank == kUnranked || rank < floor) return;
          const int slot = atomicAdd(&count_, 1);
          if (slot < threads) ranks_[slot] = rank;
        });
        __syncthreads();
        count = count_;
        own = thread < count ? ranks_[thread] : kUnranked;
        __syncthreads();
      }
      own = sort(own, count);
    }
    const int count = __syncthreads_count(own != kUnranked);
    if (thread == 0) first_ = own;
    if (thread == max(count - 1, 0)) last_ = own;
    __syncthreads();
    return {own, first_, last_, count};
  }

 private:
  // Loads several before it looks at any, since a lone block has few other warps to hide the wait behind.
  template <class RankAt, class Visit>
  __device__ static void for_ranks(const RankAt& rank_at, int size, Rank bound, const Visit& visit) {
    constexpr int kAtOnce = 4;
    for (int64_t first = threadIdx.x; first < size; first += kAtOnce * blockDim.x) {
      Rank ranks[kAtOnce];
      RC_UNROLL for (int i = 0; i < kAtOnce; ++i) {
        const int64_t index = first + i * blockDim.x;
        ranks[i] = index < size ? rank_at(static_cast<int>(index)) : kAboveAll;
      }
      RC_UNROLL for (int i = 0; i < kAtOnce; ++i) {
        if (ranks[i] < bound) visit(ranks[i]);
      }
    }
  }

  // A bitonic sort of the first `count` threads' ranks, best first. Most exchanges stay within a warp.
  __device__ Rank sort(Rank own, int count) {
    const int thread = threadIdx.x;
    for (int run = 2; run < 2 * count; run *= 2) {
      for (int step = run / 2; step > 0; step /= 2) {
        Rank other;
        if (step < kWarpSize) {
          other = __shfl_xor_sync(kAllLanes, own, step);
        } else {
          ranks_[thread] = own;
          __syncthreads();
          other = ranks_[thread ^ step];
          __syncthreads();
        }
        const bool takes_better = ((thread & run) == 0) == ((thread & step) == 0);
        if (takes_better == (other > own)) own = other;
      }
    }
    return own;
  }

  Rank ranks_[kMaxThreads], leaders_[kMaxThreads], first_, last_;
  int count_;
};

}  // namespace regioncap::cuda
