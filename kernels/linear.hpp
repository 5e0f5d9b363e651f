// Matrix products. A task multiplies a block of rows by one panel of weights, and finishes that tile while it is still
// in the cache.
#pragma once

#include "functions.hpp"
#include "panels.hpp"

namespace regioncap::RC_ISA {

inline int64_t packed_bytes(Device& device, int precision, int64_t rows, int64_t cols) {
  return divide_up(rows, kPanel) *
         with_panels(device, precision, cols, [](const auto& panels) { return panels.panel_bytes(); });
}

inline void pack(Device& device, int precision, const View& matrix, char* packed) {
  with_panels(device, precision, matrix.cols, [&](const auto& panels) {
    device.for_tasks(divide_up(matrix.rows, kPanel), [&](int64_t panel, Worker& worker) {
      View weights = matrix;
      weights.data = matrix.at(panel * kPanel).data;
      weights.rows = std::min<int64_t>(kPanel, matrix.rows - panel * kPanel);
      panels.pack(weights, packed + panel * panels.panel_bytes(), worker);
    });
  });
}

// What follows the product.
struct Epilogue {
  [[gnu::flatten]] void finish(const float* sums, int64_t first_row, int64_t rows, int64_t col) const {
    const int64_t cols = out.cols - col;
    if (cols >= kPanel) return finish_rows<kPanel / kLanes>(*this, sums, first_row, rows, col, kLanes);
    for (int64_t i = 0; i < cols; i += kLanes) {
      finish_rows<1>(*this, sums + i, first_row, rows, col + i, std::min<int64_t>(kLanes, cols - i));
    }
  }

  // Does kWide vectors of `count` columns in each row. `e` is a copy, which stores cannot alias.
  template <int kWide>
  RC_INLINE static void finish_rows(Epilogue e, const float* sums, int64_t first_row, int64_t rows, int64_t col,
                                    int count) {
    constexpr int kRowsAhead = 8;  // a tile's rows lie too far apart for the processor to fetch them by itself
    for (int64_t row = first_row; row < first_row + rows; ++row, sums += kPanel) {
      Floats y[kWide];
      const auto combine = [&](const View& operand, int64_t at, auto apply) {
        if (!operand) return;
        const Row values = operand.at(at, col);
        RC_UNROLL for (int v = 0; v < kWide; ++v) y[v] = apply(y[v], load(values, v * kLanes, count));
      };
      if (e.residual) prefetch(e.residual.at(row + kRowsAhead, col), kWide * kLanes);
      prefetch(e.out.at(row + kRowsAhead, col), kWide * kLanes);
      RC_UNROLL for (int v = 0; v < kWide; ++v) y[v] = read<Floats>(sums + v * kLanes);
      combine(e.bias, 0, [&](Floats a, Floats b) { return a + b; });
      activate(y, e.activation);
      combine(e.gate, row, [&](Floats a, Floats b) { return a * b; });
      combine(e.residual, row, [&](Floats a, Floats b) { return a + b; });
      if (e.rectify) activate(y, RC_RELU);
      const Row results = e.out.at(row, col);
      RC_UNROLL for (int v = 0; v < kWide; ++v) store(results, v * kLanes, y[v], count);
    }
  }

  View bias, gate, residual, out;
  int activation;
  bool rectify = false;  // last of all
};

// Blocks of rows have about equal heights, low enough to stay in the L2 cache while the panels pass by.
template <class Panels>
int64_t block_height(const Panels& panels, int64_t rows) {
  const int64_t tallest = std::clamp<int64_t>(level2_cache_bytes() * 2 / 5 / panels.row_bytes(), 32, 256);
  return panels.padded_rows(divide_up(rows, divide_up(rows, tallest)));
}

inline void linear(Device& device, const rc_linear& op) {
  const View x = device.view(op.x), weight = device.view(op.weight);
  const Epilogue epilogue{device.view(op.bias), device.view(op.gate), device.view(op.residual), device.view(op.out),
                          op.activation};
  if (x.rows == 0) return;
  with_panels(device, weight.type, weight.cols, [&](auto&& panels) {
    const int64_t height = block_height(panels, x.rows);
    const int64_t blocks = divide_up(x.rows, height), across = divide_up(weight.rows, kPanel);
    panels.place_inputs(device.shared.get<char>(panels.input_bytes(blocks * height)), blocks * height);
    device.for_rows(x.rows, x.cols, [&](int64_t row, Worker& worker) {
      panels.set_input(row, x.at(row), worker.scratch.get<float>(round_up(x.cols, kMixBlock)));
    });
    device.for_tasks(blocks * across, [&](int64_t task, Worker& worker) {
      const int64_t first_row = task / across * height, rows = std::min(height, x.rows - first_row),
                    panel = task % across;
      float* sums = worker.scratch.get<float>(height * kPanel);
      panels.multiply(first_row, rows, weight.data + panel * panels.panel_bytes(), sums, worker);
      epilogue.finish(sums, first_row, rows, panel * kPanel);
    });
  });
}

inline void dot(Device& device, const rc_dot& op) {
  constexpr int64_t kTile = 128;
  const View a = device.view(op.a), b = device.view(op.b), out = device.view(op.out);
  const int64_t across = divide_up(b.rows, kTile);
  device.for_tasks(divide_up(a.rows, kTile) * across, [&](int64_t task, Worker&) {
    const int64_t row = task / across * kTile, col = task % across * kTile;
    multiply_unpacked(std::min(kTile, a.rows - row), std::min(kTile, b.rows - col), a.cols, a.row<float>(row), a.stride,
                      b.row<float>(col), b.stride, out.row<float>(row) + col, out.stride);
  });
}

}  // namespace regioncap::RC_ISA
