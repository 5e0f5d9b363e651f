#pragma once

#include "convert.hpp"

namespace regioncap::RC_ISA {

inline void patches(Device& device, const rc_patches& op) {
  const View pixels = device.view(op.pixels), out = device.view(op.out);
  const int64_t line = 3 * op.size, across = pixels.cols / line;
  float* scales = device.shared.get<float>(2 * line);
  float* shifts = scales + line;
  for (int64_t i = 0; i < line; ++i) {
    scales[i] = op.scale[i % 3];
    shifts[i] = op.shift[i % 3];
  }
  device.for_rows(out.rows, out.cols, [&](int64_t patch, Worker&) {
    for (int64_t y = 0; y < op.size; ++y) {
      const uint8_t* from = pixels.row<uint8_t>(patch / across * op.size + y) + patch % across * line;
      for_vectors(line, [=, to = out.at(patch, y * line)](int64_t i, int count) {
        const Floats levels = to_floats((Ints)widen(read<Bytes>(from + i, count)));
        store(to, i, levels * read<Floats>(scales + i, count) + read<Floats>(shifts + i, count), count);
      });
    }
  });
}

}  // namespace regioncap::RC_ISA
