// Convolution and pooling, channels last.
#pragma once

#include "linear.hpp"

namespace regioncap::RC_ISA {

// Lays the cells of a window side by side.
inline void unfold(const View& x, const rc_window& window, int64_t row, float* to) {
  const Reach reach(window, row);
  for (int y = 0; y < window.size; ++y) {
    for (int i = 0; i < window.size; ++i, to += x.cols) {
      const int64_t cell = reach.at(y, i);
      cell < 0 ? void(std::fill_n(to, x.cols, 0.f)) : convert(x.at(cell), to, x.cols);
    }
  }
}

// A matrix product whose rows are windows. Maps are large, so a task prepares its own block of them, in the cache.
inline void convolve_dense(Device& device, const View& x, const View& weight, const rc_window& window,
                           const Epilogue& epilogue) {
  with_panels(device, weight.type, weight.cols, [&](const auto& layout) {
    const int64_t total = epilogue.out.rows, height = block_height(layout, total), blocks = divide_up(total, height);
    const int64_t across = divide_up(weight.rows, kPanel);
    const int64_t shares =
        std::min(across, divide_up(4 * (device.pool.size() - 1) + 1, blocks));  // of a block's panels
    const int64_t depth = round_up(weight.cols, kMixBlock);
    device.for_tasks(blocks * shares, [&](int64_t task, Worker& worker) {
      const int64_t first_row = task / shares * height, rows = std::min(height, total - first_row);
      auto panels = layout;
      float* sums = worker.scratch.get<float>(height * kPanel + 2 * depth + panels.input_bytes(height) / 4 + 1);
      float *unfolded = sums + height * kPanel, *mixed = unfolded + depth;
      panels.place_inputs(reinterpret_cast<char*>(mixed + depth), height);
      for (int64_t row = 0; row < rows; ++row) {
        const int64_t only = window.size == 1 ? Reach(window, first_row + row).at(0, 0) : -1;
        if (only < 0) unfold(x, window, first_row + row, unfolded);
        panels.set_input(row, only < 0 ? Row(unfolded) : x.at(only), mixed);
      }
      for (int64_t panel = task % shares * across / shares; panel < (task % shares + 1) * across / shares; ++panel) {
        panels.multiply(0, rows, weight.data + panel * panels.panel_bytes(), sums, worker);
        epilogue.finish(sums, first_row, rows, panel * kPanel);
      }
    });
  });
}

// One group's share of a few cells, in float32. Groups are too narrow to repay the copies that a product needs.
struct GroupTile {
  static constexpr int kCells = 6;

  template <int kWide>
  RC_INLINE void convolve(const Epilogue& epilogue, int64_t col, int count) const {
    Floats totals[kCells][kWide] = {};
    const float* weights = filters + col;
    for (int tap = 0; tap < taps; ++tap) {
      const float* cells[kCells];
      RC_UNROLL for (int i = 0; i < kCells; ++i) cells[i] = inputs[tap * kCells + i];
      for (int64_t channel = 0; channel < channels; ++channel, weights += stride) {
        Floats lanes[kWide];
        RC_UNROLL for (int v = 0; v < kWide; ++v) lanes[v] = read<Floats>(weights + v * kLanes, count);
        RC_UNROLL for (int i = 0; i < kCells; ++i) {
          const Floats value = splat(cells[i][channel]);
          RC_UNROLL for (int v = 0; v < kWide; ++v) totals[i][v] += lanes[v] * value;
        }
      }
    }
    alignas(64) float sums[kCells * kPanel];
    RC_UNROLL for (int i = 0; i < kCells; ++i) {
      RC_UNROLL for (int v = 0; v < kWide; ++v) write(sums + i * kPanel + v * kLanes, totals[i][v]);
    }
    Epilogue::finish_rows<kWide>(epilogue, sums, first_row, rows, first_col + col, count);
  }

  const float* const* inputs;  // [taps][kCells]
  const float* filters;
  int64_t taps, channels, stride, first_row, rows, first_col;
};

inline void convolve_groups(Device& device, const View& x, const View& weight, const rc_window& window, int groups,
                            const Epilogue& epilogue) {
  constexpr int64_t kCells = GroupTile::kCells, kBand = 49 * kCells;  // cells of a task
  const int64_t total = epilogue.out.rows, channels = x.cols / groups, taps = window.size * window.size;
  const int64_t bands = divide_up(total, kBand);
  device.for_tasks(bands * groups, [&](int64_t task, Worker& worker) {
    const int64_t group = task % groups, first = task / groups * kBand, size = std::min(kBand, total - first);
    // The band's cells, as a list of rows for each tile and tap; then zeros, and a compact copy of those rows.
    const int64_t listed = round_up(size, kCells) * taps;
    std::vector<int32_t> cells(listed, -1);
    int32_t low = x.rows, high = -1;
    for (int64_t i = 0; i < size; ++i) {
      const Reach reach(window, first + i);
      int32_t* to = &cells[i / kCells * kCells * taps + i % kCells];
      for (int y = 0; y < window.size; ++y) {
        for (int j = 0; j < window.size; ++j, to += kCells) {
          if ((*to = reach.at(y, j)) >= 0) low = std::min(low, *to), high = std::max(high, *to);
        }
      }
    }
    const int64_t span = std::max(high + 1 - low, 0);
    const float** inputs = worker.scratch.get<const float*>(listed + (span + 1) * channels);
    float *zeros = reinterpret_cast<float*>(inputs + listed), *copy = zeros + channels;
    std::fill_n(zeros, channels, 0.f);
    for (int64_t i = 0; i < span; ++i) {
      prefetch(x.at(low + i + 8, group * channels), channels);
      for_vectors(channels, [from = x.at(low + i, group * channels), to = copy + i * channels](int64_t j, int count) {
        write(to + j, load(from, j, count), count);
      });
    }
    for (int64_t i = 0; i < listed; ++i) inputs[i] = cells[i] < 0 ? zeros : copy + (cells[i] - low) * channels;

    const auto for_tiles = [&](auto convolve) {
      for (int64_t i = 0; i < size; i += kCells) {
        convolve(GroupTile{inputs + i * taps, weight.row<float>(group * taps * channels), taps, channels, weight.stride,
                           first + i, std::min(kCells, size - i), group * weight.cols});
      }
    };
    int64_t col = 0;
    for (; col + 2 * kLanes <= weight.cols; col += 2 * kLanes) {
      for_tiles([&](const GroupTile& tile) { tile.convolve<2>(epilogue, col, kLanes); });
    }
    for_vectors(weight.cols - col, [&](int64_t i, int count) {
      for_tiles([&](const GroupTile& tile) { tile.convolve<1>(epilogue, col + i, count); });
    });
  });
}

inline void convolution(Device& device, const rc_convolution& op) {
  const View x = device.view(op.x), weight = device.view(op.weight);
  const Epilogue epilogue{device.view(op.bias), {},          device.view(op.residual),
                          device.view(op.out),  RC_IDENTITY, op.rectify};
  if (op.groups == 1) return convolve_dense(device, x, weight, op.window, epilogue);
  convolve_groups(device, x, weight, op.window, op.groups, epilogue);
}

inline void pool(Device& device, const rc_pool& op) {
  const View x = device.view(op.x), out = device.view(op.out);
  const int size = op.window.size;
  device.for_rows(out.rows, out.cols * size * size, [&](int64_t row, Worker& worker) {
    float* totals = worker.scratch.get<float>(round_up(out.cols, kLanes));
    const Reach reach(op.window, row);
    int cells = 0;
    for (int tap = 0; tap < size * size; ++tap) {
      const int64_t cell = reach.at(tap / size, tap % size);
      if (cell < 0) continue;
      for_vectors(out.cols, [=, from = x.at(cell), mean = op.mean](int64_t i, int count) {
        const Floats value = load(from, i, count), total = read<Floats>(totals + i);
        write(totals + i, cells == 0 ? value : mean ? total + value : max(total, value));
      });
      ++cells;
    }
    for_vectors(out.cols, [=, to = out.at(row), scale = op.mean ? 1.f / cells : 1](int64_t i, int count) {
      store(to, i, cells == 0 ? Floats{} : read<Floats>(totals + i) * scale, count);
    });
  });
}

}  // namespace regioncap::RC_ISA
