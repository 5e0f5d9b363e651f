// Resizing as Pillow does it, since that is what the models were trained on: one axis at a time, with fixed-point
// weights and 8-bit pixels in between.
#pragma once

#include "simd.hpp"

namespace regioncap::RC_ISA {

inline double filter_radius(int filter) { return filter == RC_LANCZOS ? 3 : filter == RC_BICUBIC ? 2 : 1; }

inline double filter_weight(int filter, double x) {
  x = std::abs(x);
  if (x >= filter_radius(filter)) return 0;
  if (filter == RC_BILINEAR) return 1 - x;
  if (filter == RC_BICUBIC) return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * -0.5;
  const double angle = M_PI * x;
  return x == 0 ? 1 : std::sin(angle) / angle * (std::sin(angle / 3) / (angle / 3));
}

// Which input pixels make up each output pixel along one axis, and by how much.
class Taps {
 public:
  Taps(int filter, int64_t from, int64_t to) : first_(to), start_(to + 1) {
    const double step = static_cast<double>(from) / to, stretch = std::max(step, 1.0);
    const double reach = filter_radius(filter) * stretch;
    std::vector<double> exact;
    for (int64_t i = 0; i < to; ++i) {
      const double center = (i + 0.5) * step;
      first_[i] = std::max<int64_t>(center - reach + 0.5, 0);
      exact.resize(std::min<int64_t>(center + reach + 0.5, from) - first_[i]);
      double total = 0;
      for (size_t j = 0; j < exact.size(); ++j) {
        total += exact[j] = filter_weight(filter, (first_[i] + j - center + 0.5) / stretch);
      }
      for (double weight : exact) weights_.push_back(std::lround(weight / total * (1 << kFractionBits)));
      start_[i + 1] = weights_.size();
    }
  }

  // Output pixel `index`, from 0 to 255 in every lane, where pixel(i) gives input pixel i.
  template <class Pixel>
  RC_INLINE Words apply(int64_t index, const Pixel& pixel) const {
    Ints sums = Ints{} + (1 << (kFractionBits - 1));
    for (int64_t tap = start_[index], i = first_[index]; tap < start_[index + 1]; ++tap, ++i) {
      sums += (Ints)pixel(i) * weights_[tap];
    }
    sums >>= kFractionBits;
    sums = sums < 0 ? 0 : sums;
    return (Words)(sums > 255 ? 255 : sums);
  }

 private:
  static constexpr int kFractionBits = 22;

  std::vector<int64_t> first_, start_;
  std::vector<int32_t> weights_;
};

// Works on bands of kLanes rows, transposed so that a vector holds the same byte of every row.
inline void resize_across(Device& device, int filter, const View& from, const View& to) {
  constexpr int64_t kChunk = sizeof(Words);
  const Taps taps(filter, from.cols / 3, to.cols / 3);
  device.for_tasks(divide_up(from.rows, kLanes), [&](int64_t band, Worker& worker) {
    const int64_t top = band * kLanes, rows = std::min<int64_t>(kLanes, from.rows - top);
    Words* columns = worker.scratch.get<Words>(round_up(from.cols, kChunk));
    Words square[kLanes];
    for (int64_t col = 0; col < from.cols; col += kChunk) {
      for (int i = 0; i < kLanes; ++i) {
        const uint8_t* bytes = from.row<uint8_t>(top + std::min<int64_t>(i, rows - 1)) + col;
        if (col + kChunk <= from.cols) {
          square[i] = read<Words>(bytes);
        } else {
          std::memcpy(&(square[i] = Words{}), bytes, from.cols - col);
        }
      }
      transpose(square);
      for (int i = 0; i < kChunk; ++i) columns[col + i] = square[i / 4] >> (i % 4 * 8) & 255;
    }
    for (int64_t col = 0; col < to.cols; col += kChunk) {
      const int64_t count = std::min(kChunk, to.cols - col);
      for (Words& word : square) word = Words{};
      for (int64_t i = 0; i < count; ++i) {
        const Words* channel = columns + (col + i) % 3;
        square[i / 4] |= taps.apply((col + i) / 3, [=](int64_t x) { return channel[3 * x]; }) << (i % 4 * 8);
      }
      transpose(square);
      for (int i = 0; i < rows; ++i) std::memcpy(to.row<uint8_t>(top + i) + col, &square[i], count);
    }
  });
}

inline void resize_down(Device& device, int filter, const View& from, const View& to) {
  const Taps taps(filter, from.rows, to.rows);
  device.for_rows(to.rows, to.cols, [&](int64_t row, Worker&) {
    for_vectors(to.cols, [&](int64_t col, int count) {
      const Words levels =
          taps.apply(row, [&](int64_t y) { return widen(read<Bytes>(from.row<uint8_t>(y) + col, count)); });
      write(to.row<uint8_t>(row) + col, low_bytes(levels), count);
    });
  });
}

inline void resize(Device& device, const rc_resize& op) {
  const View pixels = device.view(op.pixels), out = device.view(op.out);
  // The order changes the rounding. This is Pillow 13's rule, which goes down first if that shrinks the image much
  // more.
  const int64_t rows_lost = pixels.rows - out.rows, columns_lost = (pixels.cols - out.cols) / 3;
  const bool down_first = rows_lost > 0 && rows_lost > 2 * columns_lost;
  const int64_t rows = down_first ? out.rows : pixels.rows, cols = down_first ? pixels.cols : out.cols;
  const View between{device.shared.get<char>(rows * cols), RC_UINT8, rows, cols, cols};
  (down_first ? resize_down : resize_across)(device, op.filter, pixels, between);
  (down_first ? resize_across : resize_down)(device, op.filter, between, out);
}

}  // namespace regioncap::RC_ISA
