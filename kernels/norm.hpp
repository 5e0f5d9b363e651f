#pragma once

#include "convert.hpp"

namespace regioncap::RC_ISA {

inline void norm(Device& device, const rc_norm& op) {
  const View x = device.view(op.x), gain = device.view(op.gain), bias = device.view(op.bias), out = device.view(op.out);
  device.for_rows(x.rows, x.cols, [=](int64_t row, Worker&) {
    const Row from = x.at(row), to = out.at(row);
    Floats sums{}, squares{};
    if (op.kind == RC_LAYER_NORM) for_vectors(x.cols, [&](int64_t i, int count) { sums += load(from, i, count); });
    const float mean = sum_of_lanes(sums) / x.cols;
    for_vectors(x.cols, [&](int64_t i, int count) {
      const Floats centered = keep_first(load(from, i, count) - mean, count, 0);
      squares += centered * centered;
    });
    const float total = sum_of_lanes(squares);
    const float scale =
        1 / (op.kind == RC_UNIT_LENGTH ? std::sqrt(total) + op.epsilon : std::sqrt(total / x.cols + op.epsilon));
    for_vectors(x.cols, [=, gains = gain.row<float>(0), biases = bias.row<float>(0)](int64_t i, int count) {
      Floats y = (load(from, i, count) - mean) * scale;
      if (gains) y *= read<Floats>(gains + i, count);
      if (biases) y += read<Floats>(biases + i, count);
      store(to, i, y, count);
    });
  });
}

}  // namespace regioncap::RC_ISA
