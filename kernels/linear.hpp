// Matrix products. oneDNN multiplies a block of rows by one panel of weights; we convert the rows before it, and finish
// each tile while it is still in the cache.
#pragma once

#include "functions.hpp"
#include "quantize.hpp"

namespace regioncap::RC_ISA {

// What turns a panel's int32 sums back into real numbers.
struct PanelScales {
  float scale[kPanel];
  int32_t excess[kPanel];  // the share of each sum that comes from the rows' zero point
};

// A packed matrix is a list of panels, each a PanelScales and then the weights in oneDNN's layout.
struct PackedLayout {
  PackedLayout(Device& device, int precision, int64_t rows, int64_t cols)
      : depth(round_up(cols, kMixBlock)),
        row_bytes(depth * size_of(precision)),
        panels(divide_up(rows, kPanel)),
        panel_bytes(sizeof(PanelScales) + device.workers[0].product(precision, depth).panel_bytes()) {}

  int64_t depth, row_bytes, panels, panel_bytes;
};

inline int64_t packed_bytes(Device& device, int precision, int64_t rows, int64_t cols) {
  const PackedLayout layout(device, precision, rows, cols);
  return layout.panels * layout.panel_bytes;
}

inline void pack(Device& device, int precision, const View& matrix, char* packed) {
  const PackedLayout layout(device, precision, matrix.rows, matrix.cols);
  // Without VNNI, pairs of products are added in 16 bits, which only 7-bit weights cannot overflow.
  const float limit = device.processor.int8_dot ? 127 : 63;
  device.for_tasks(layout.panels, [&](int64_t panel, Worker& worker) {
    float* mixed = worker.scratch.get<float>((1 + kPanel) * layout.depth);
    char* plain = reinterpret_cast<char*>(mixed + layout.depth);
    auto* scales = reinterpret_cast<PanelScales*>(packed + panel * layout.panel_bytes);
    *scales = {};
    const int64_t rows = std::min<int64_t>(kPanel, matrix.rows - panel * kPanel);
    for (int64_t i = 0; i < rows; ++i) {
      const Row weights = matrix.at(panel * kPanel + i);
      if (precision == RC_INT8) {
        const Quantized row = quantize(weights, matrix.cols, limit, 0, mixed, plain + i * layout.row_bytes);
        scales->scale[i] = row.scale;
        scales->excess[i] = row.sum * kZeroPoint;
      } else {
        convert(weights, {plain + i * layout.row_bytes, precision}, matrix.cols, layout.depth);
      }
    }
    std::memset(plain + rows * layout.row_bytes, 0, (kPanel - rows) * layout.row_bytes);
    worker.product(precision, layout.depth).pack(plain, scales + 1);
  });
}

class Linear {
 public:
  Linear(Device& device, const rc_linear& op)
      : device_(device),
        x_(device.view(op.x)),
        weight_(device.view(op.weight)),
        bias_(device.view(op.bias)),
        gate_(device.view(op.gate)),
        residual_(device.view(op.residual)),
        out_(device.view(op.out)),
        activation_(op.activation),
        layout_(device, weight_.type, weight_.rows, weight_.cols) {}

  void run() {
    if (x_.rows == 0) return;
    // Blocks of about equal height, low enough to stay in the L2 cache while the panels pass by.
    constexpr int64_t kBlockBytes = 400 << 10;
    const int64_t tallest = std::clamp<int64_t>(kBlockBytes / layout_.row_bytes, 32, 256);
    const int64_t height = PanelProduct::padded_rows(divide_up(x_.rows, divide_up(x_.rows, tallest)));
    const int64_t blocks = divide_up(x_.rows, height);
    prepare_rows(blocks * height);
    device_.for_tasks(blocks * layout_.panels, [&](int64_t task, Worker& worker) {
      const int64_t first_row = task / layout_.panels * height, panel = task % layout_.panels;
      const int64_t rows = std::min(height, x_.rows - first_row);
      const auto* scales = reinterpret_cast<const PanelScales*>(weight_.data + panel * layout_.panel_bytes);
      float* sums = worker.scratch.get<float>(height * kPanel);
      worker.product(weight_.type, layout_.depth)
          .multiply(rows_ + first_row * layout_.row_bytes, rows, scales + 1, sums);
      finish(sums, *scales, first_row, rows, panel * kPanel);
    });
  }

 private:
  // Converts x to the weights' precision. Padding rows hold leftovers, and their results are never read.
  void prepare_rows(int64_t padded_rows) {
    rows_ = device_.shared.get<char>(padded_rows * (layout_.row_bytes + sizeof(float)));
    row_scales_ = reinterpret_cast<float*>(rows_ + padded_rows * layout_.row_bytes);
    device_.for_rows(x_.rows, x_.cols, [&](int64_t row, Worker& worker) {
      char* to = rows_ + row * layout_.row_bytes;
      if (weight_.type != RC_INT8) return convert(x_.at(row), {to, weight_.type}, x_.cols, layout_.depth);
      float* mixed = worker.scratch.get<float>(layout_.depth);
      row_scales_[row] = quantize(x_.at(row), x_.cols, 127, kZeroPoint, mixed, to).scale;
    });
  }

  void finish(const float* sums, const PanelScales& scales, int64_t first_row, int64_t rows, int64_t col) const {
    const int64_t cols = std::min<int64_t>(kPanel, out_.cols - col);
    const bool quantized = weight_.type == RC_INT8;
    const int activation = activation_;
    const View gate = gate_, residual = residual_, out = out_;  // copies, which stores cannot alias
    const float* bias = bias_ ? bias_.row<float>(0) + col : nullptr;
    for (int64_t row = first_row; row < first_row + rows; ++row, sums += kPanel) {
      const float row_scale = row_scales_[row];
      const Row gates = gate.at(row, col), residuals = residual.at(row, col), results = out.at(row, col);
      for_vectors(cols, [&](int64_t i, int count) {
        Floats y = read<Floats>(sums + i);
        if (quantized)
          y = to_floats((Ints)y - read<Ints>(scales.excess + i)) * read<Floats>(scales.scale + i) * row_scale;
        if (bias) y += read<Floats>(bias + i, count);
        y = activate(y, activation);
        if (gate) y *= load(gates, i, count);
        if (residual) y += load(residuals, i, count);
        store(results, i, y, count);
      });
    }
  }

  Device& device_;
  const View x_, weight_, bias_, gate_, residual_, out_;
  const int activation_;
  const PackedLayout layout_;
  char* rows_ = nullptr;
  float* row_scales_ = nullptr;
};

inline void linear(Device& device, const rc_linear& op) { Linear(device, op).run(); }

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
