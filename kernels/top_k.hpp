#pragma once

#include "functions.hpp"

namespace regioncap::RC_ISA {

struct Ranked {
  // "Comes before": the higher value, then the lower index.
  bool operator<(const Ranked& other) const {
    return value > other.value || (value == other.value && index < other.index);
  }

  float value;
  int32_t index;
};

// Fills best[0, k) in order, and returns how many there are. Once the heap is full, most vectors cost one comparison.
inline int64_t select_best(const float* values, int64_t size, Ranked* best, int64_t k) {
  int64_t found = 0;
  for_vectors(size, [&](int64_t first, int count) {
    if (found == k && !any_greater(read<Floats>(values + first, count), splat(best->value))) return;
    for (int64_t i = first; i < first + count; ++i) {
      if (std::isnan(values[i]) || (found == k && values[i] <= best->value)) continue;
      if (found == k) std::pop_heap(best, best + found--);
      best[found] = {values[i], static_cast<int32_t>(i)};
      std::push_heap(best, best + ++found);
    }
  });
  std::sort_heap(best, best + found);
  return found;
}

inline float log_sum_exp(const float* values, int64_t size, float largest) {
  Floats sums{};
  for_vectors(size, [&](int64_t i, int count) {
    sums += keep_first(exp2((read<Floats>(values + i, count) - largest) * kLog2E), count, 0);
  });
  return largest + std::log(sum_of_lanes(sums));
}

inline void softmax(Device& device, const rc_softmax& op) {
  const View x = device.view(op.x), out = device.view(op.out);
  device.for_rows(x.rows, x.cols, [&](int64_t row, Worker&) {
    const float* from = x.row<float>(row);
    const float largest = *std::max_element(from, from + x.cols), scale = op.scale * kLog2E;
    float* to = out.row<float>(row);
    Floats sums{};
    for_vectors(x.cols, [&](int64_t i, int count) {
      const Floats shares = keep_first(exp2((read<Floats>(from + i, count) - largest) * scale), count, 0);
      sums += shares;
      write(to + i, shares, count);
    });
    for_vectors(x.cols, [to, total = sum_of_lanes(sums)](int64_t i, int count) {
      write(to + i, read<Floats>(to + i, count) / total, count);
    });
  });
}

inline void top_k(Device& device, const rc_top_k& op) {
  const View x = device.view(op.x), asked = device.view(op.asked), answers = device.view(op.answers);
  const View values = device.view(op.values), indices = device.view(op.indices);
  device.for_rows(x.rows, x.cols, [&](int64_t row, Worker& worker) {
    const float* from = x.row<float>(row);
    Ranked* best = worker.scratch.get<Ranked>(values.cols);
    const int64_t found = select_best(from, x.cols, best, values.cols);
    const float shift = op.log_softmax && found > 0 ? log_sum_exp(from, x.cols, best->value) : 0;
    for (int64_t i = 0; i < values.cols; ++i) {
      values.row<float>(row)[i] = i < found ? best[i].value - shift : -kInfinity;
      indices.row<int32_t>(row)[i] = i < found ? best[i].index : -1;
    }
    if (!asked) return;
    const int32_t col = *asked.row<int32_t>(row);
    check_range(col, 1, x.cols, "an asked column");
    *answers.row<float>(row) = from[col] - shift;
  });
}

}  // namespace regioncap::RC_ISA
