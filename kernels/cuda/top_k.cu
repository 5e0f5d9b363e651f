// A block to a row.
#include "select.cuh"

namespace regioncap::cuda {
namespace {

struct Shared {
  Selector selector;
  WarpSums sums;
};

__device__ float log_sum_exp(const float* values, int size, float largest, WarpSums& sums) {
  float sum = 0;
  for (int64_t i = threadIdx.x; i < size; i += blockDim.x) sum += quick_exp2((values[i] - largest) * kLog2E);
  return largest + logf(block_sum(sum, sums));
}

__global__ void __launch_bounds__(kMaxThreads)
    top_k_rows(View x, View asked, View values, View indices, View answers, bool log_softmax) {
  Shared& s = shared<Shared>();
  const int rows = x.rows(), k = values.cols, thread = threadIdx.x;
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const float* from = x.row<float>(row);
    float shift = 0;
    int found = 0;
    for (Rank bound = kAboveAll; found < k;) {
      const Best best = s.selector.next([=](int i) { return rank_of(from[i], i); }, x.cols, bound, k - found);
      if (best.count == 0) break;
      if (log_softmax && found == 0) shift = log_sum_exp(from, x.cols, from[index_of(best.first)], s.sums);
      if (thread < min(best.count, k - found)) {
        values.row<float>(row)[found + thread] = from[index_of(best.own)] - shift;
        indices.row<int32_t>(row)[found + thread] = index_of(best.own);
      }
      found += best.count;
      bound = best.last;
    }
    for (int64_t i = found + thread; i < k; i += blockDim.x) {
      values.row<float>(row)[i] = -INFINITY;
      indices.row<int32_t>(row)[i] = -1;
    }
    if (asked && thread == 0) {
      const int32_t col = *asked.row<int32_t>(row);
      if (x.require(col >= 0 && col < x.cols, Index::kAsked)) *answers.row<float>(row) = from[col] - shift;
    }
  }
}

}  // namespace

void top_k(Device& device, const rc_top_k& op) {
  const View x = device.view(op.x);
  // The block's size sets the order of the softmax's sum, so it follows from the row's length alone.
  device.launch(top_k_rows, {device.enough_blocks(x.capacity), threads_for(x.cols / 8), sizeof(Shared)}, x,
                device.view(op.asked), device.output(op.values), device.output(op.indices), device.output(op.answers),
                op.log_softmax);
}

}  // namespace regioncap::cuda
