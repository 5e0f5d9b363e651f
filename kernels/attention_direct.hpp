// Attention for one query at a time, straight from the cache: for decoding, where packing the keys would cost more
// than it saves.
#pragma once

#include "attention_inputs.hpp"
#include "convert.hpp"

namespace regioncap::RC_ISA {

// Turns scores into unnormalised weights, and returns their sum.
inline float exponentiate(float* scores, int64_t size) {
  Floats peaks = splat(-kInfinity), sums{};
  for_vectors(
      size, [&](int64_t i, int count) { peaks = max(peaks, keep_first(read<Floats>(scores + i), count, -kInfinity)); });
  const float peak = max_of_lanes(peaks);
  for_vectors(size, [&](int64_t i, int count) {
    const Floats weights = keep_first(exp2(read<Floats>(scores + i) - peak), count, 0);
    write(scores + i, weights);
    sums += weights;
  });
  return sum_of_lanes(sums);
}

inline void attend_directly(const AttentionInputs& in, const Sequence& sequence, int query, int key_head,
                            Worker& worker) {
  const int keys = in.visible(sequence, query), size = in.head_size;
  const int64_t padded_size = round_up(size, kLanes), padded_keys = round_up(keys, kLanes);
  // Copies of this head's keys and values, which all the group's heads then read from the nearest cache.
  float* key_copy = worker.scratch.get<float>(padded_keys * (2 * padded_size + 1) + padded_size);
  float* value_copy = key_copy + padded_keys * padded_size;
  float* weights = value_copy + padded_keys * padded_size;
  float* query_copy = weights + padded_keys;
  for (int i = 0; i < keys; ++i) {
    const Row key = in.key(sequence, i, key_head), value = in.value(sequence, i, key_head);
    for_vectors(size, [=](int64_t j, int count) {
      write(key_copy + i * padded_size + j, load(key, j, count));
      write(value_copy + i * padded_size + j, load(value, j, count));
    });
  }
  for (int head = key_head * in.group; head < (key_head + 1) * in.group; ++head) {
    convert(in.query(sequence, query, head), query_copy, size, padded_size);
    for (int i = 0; i < keys; ++i) {
      Floats sums{};
      for (int j = 0; j < size; j += kLanes)
        sums += read<Floats>(query_copy + j) * read<Floats>(key_copy + i * padded_size + j);
      weights[i] = sum_of_lanes(sums) * in.scale;
    }
    const float inverse = keys > 0 ? 1 / exponentiate(weights, keys) : 0;
    for_vectors(size, [&](int64_t j, int count) {
      Floats sums{};
      for (int i = 0; i < keys; ++i) sums += weights[i] * read<Floats>(value_copy + i * padded_size + j);
      store(in.result(sequence, query, head), j, sums * inverse, count);
    });
  }
}

}  // namespace regioncap::RC_ISA
