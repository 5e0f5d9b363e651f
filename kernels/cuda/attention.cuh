// An attention op's tensors, by sequence and head, and the plain way to attend.
#pragma once

#include "device.cuh"

namespace regioncap::cuda {

constexpr int kMaxHeadSize = 128;

struct Sequence {
  int32_t first_query, queries, first_key, keys;
};

// A block's part of the work: pieces `first`, `first + step` and so on of a sequence.
struct Share {
  Sequence sequence;
  int first, step;
};

struct Attention {
  Attention(const Device& device, const rc_attention& op)
      : q(device.view(op.q)),
        k(device.view(op.k)),
        v(device.view(op.v)),
        sequences(device.view(op.sequences)),
        key_rows(device.view(op.key_rows)),
        out(device.output(op.out)),
        head_size(op.head_size),
        group(q.cols / k.cols),
        causal(op.causal),
        scale(kLog2E / std::sqrt(static_cast<float>(head_size))) {}

  // Only the device knows the sequences' number and lengths. So the host asks for as many blocks as there can be
  // pieces, when so many rows are cut into pieces of `size` ...
  unsigned blocks_for(int64_t rows, int size) const { return rows / size + sequences.capacity; }

  // ... and each sequence takes an equal number of them. A sequence that is out of range is reported, and empty.
  __device__ Share share() const {
    const int count = sequences.rows(), each = gridDim.x / max(count, 1), index = blockIdx.x / each;
    if (index >= count) return {{}, 0, 1};
    const int32_t* row = sequences.row<int32_t>(index);
    const Sequence s{row[0], row[1], row[2], row[3]};
    const bool valid = q.has_rows(s.first_query, s.queries, Index::kQueries) &&
                       (key_rows ? key_rows.has_rows(s.first_key, s.keys, Index::kKeys)
                                 : k.has_rows(s.first_key, s.keys, Index::kKeys));
    return {valid ? s : Sequence{}, static_cast<int>(blockIdx.x) % each, each};
  }

  // The row of k and v that holds a sequence's key. It is yet to be checked, by has_key.
  __device__ int listed_row(const Sequence& s, int key) const {
    return key_rows ? *key_rows.row<int32_t>(s.first_key + key) : s.first_key + key;
  }

  __device__ bool has_key(int row) const { return k.has_rows(row, 1, Index::kKeyRow); }

  // How many of the sequence's keys a query sees.
  __device__ int visible(const Sequence& s, int query) const {
    return causal ? min(max(s.keys - s.queries + query + 1, 0), s.keys) : s.keys;
  }

  // Has a warp attend for one head of one query, key by key, in float32. Its lanes share out the head's columns.
  __device__ void attend(const Sequence& s, int query, int head) const {
    constexpr int kCols = kMaxHeadSize / kWarpSize;
    const int lane = threadIdx.x % kWarpSize, query_col = head * head_size, key_col = head / group * head_size;
    const auto for_cols = [&](auto visit) {
      RC_UNROLL for (int i = 0; i < kCols; ++i) {
        if (i * kWarpSize + lane < head_size) visit(i, i * kWarpSize + lane);
      }
    };
    float scaled[kCols] = {}, sums[kCols] = {}, peak = -FLT_MAX, total = 0;
    for_cols([&](int i, int col) { scaled[i] = q.get(s.first_query + query, query_col + col) * scale; });
    const int keys = visible(s, query);
    for (int key = 0; key < keys; ++key) {
      const int row = listed_row(s, key);
      if (!has_key(row)) continue;
      float score = 0;
      for_cols([&](int i, int col) { score += scaled[i] * k.get(row, key_col + col); });
      score = warp_sum(score);
      const float higher = fmaxf(peak, score), fade = quick_exp2(peak - higher), weight = quick_exp2(score - higher);
      for_cols([&](int i, int col) { sums[i] = sums[i] * fade + weight * v.get(row, key_col + col); });
      total = total * fade + weight;
      peak = higher;
    }
    for_cols([&](int i, int col) { out.set(s.first_query + query, query_col + col, keys > 0 ? sums[i] / total : 0); });
  }

  View q, k, v, sequences, key_rows, out;
  int head_size;
  int group;  // query heads per key head
  bool causal;
  float scale;  // gives scores in powers of two
};

bool attend_plainly(Device& device, const rc_attention& op);

}  // namespace regioncap::cuda
