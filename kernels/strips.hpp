// Our own matrix products, for processors without AVX-512's instructions for them. oneDNN takes half as long again in
// int8 there, has no bfloat16, and in float32 packs the weights anew for every block of rows.
#pragma once

#include "narrow.hpp"

namespace regioncap::RC_ISA {

// A tile's registers hold kRows x kStripVectors sums. Its weights are a strip, which it reads a block at a time.
constexpr int kStripVectors = 2, kStripCols = kStripVectors * kLanes;

// Int8 without VNNI; see narrow.hpp. Both operands have a scale for each block.
struct NarrowBlock {
  static constexpr int kRows = 4, kWords = kBlockWords;

  struct Input {
    void set(Row row, int64_t first, int64_t size) { quantized = quantize_narrow(row, first, size, 0, words); }

    uint32_t words[kWords];
    Quantized quantized;
  };

  void encode(int output, Row row, int64_t first, int64_t size, uint32_t* to) {
    scales[output / kLanes][output % kLanes] = quantize_narrow(row, first, size, kZeroPoint, to).scale;
  }

  template <int kTall>
  RC_INLINE void accumulate(const Input* x, Floats (&totals)[kTall][kStripVectors]) const {
    Shorts sums[kTall][kStripVectors];
    RC_UNROLL for (int i = 0; i < kTall; ++i) {
      RC_UNROLL for (Shorts& sum : sums[i]) sum = (Shorts)broadcast(&x[i].quantized.start);
    }
    multiply_block(sums, words, x->words, sizeof(Input) / sizeof(uint32_t), 1);
    RC_UNROLL for (int i = 0; i < kTall; ++i) {
      RC_UNROLL for (int v = 0; v < kStripVectors; ++v) {
        totals[i][v] += NarrowWords::total(sums[i][v]) * (scales[v] * x[i].quantized.scale);
      }
    }
  }

  Words words[kWords][kStripVectors];
  Floats scales[kStripVectors];
};

// Bfloat16 weights, widened to float32 in registers: as quick as float32, with half the memory traffic.
struct WidenedBlock {
  static constexpr int kRows = 5, kWords = kMixBlock / 2;

  struct Input {
    void set(Row row, int64_t first, int64_t size) { copy_block(row, first, size, {values, RC_FLOAT32}); }

    uint32_t values[kMixBlock];
  };

  void encode(int, Row row, int64_t first, int64_t size, uint32_t* to) {
    copy_block(row, first, size, {to, RC_BFLOAT16});
  }

  template <int kTall>
  RC_INLINE void accumulate(const Input* x, Floats (&totals)[kTall][kStripVectors]) const {
    _Pragma("GCC unroll 2") for (int word = 0; word < kWords; ++word) {
      RC_UNROLL for (int half = 0; half < 2; ++half) {
        Words widened[kStripVectors];
        RC_UNROLL for (int v = 0; v < kStripVectors; ++v) widened[v] =
            half ? words[word][v] & 0xffff0000 : words[word][v] << 16;
        multiply_words<Float32Words>(totals, &widened, 1, x->values + 2 * word + half, kMixBlock, 1);
      }
    }
  }

  Words words[kWords][kStripVectors];
};

struct Float32Block {
  static constexpr int kRows = 6, kWords = kMixBlock;
  using Input = WidenedBlock::Input;

  void encode(int, Row row, int64_t first, int64_t size, uint32_t* to) {
    copy_block(row, first, size, {to, RC_FLOAT32});
  }

  template <int kTall>
  RC_INLINE void accumulate(const Input* x, Floats (&totals)[kTall][kStripVectors]) const {
    _Pragma("GCC unroll 4") for (int word = 0; word < kWords; ++word) {
      multiply_words<Float32Words>(totals, words + word, 1, x->values + word, kMixBlock, 1);
    }
  }

  Words words[kWords][kStripVectors];
};

// Panels (see panels.hpp) made of strips of either kind of block.
template <class Block>
class StripPanels {
 public:
  explicit StripPanels(int64_t cols) : cols_(cols), blocks_(divide_up(cols, kMixBlock)) {}

  int64_t panel_bytes() const { return kPanel / kStripCols * blocks_ * sizeof(Block); }
  int64_t row_bytes() const { return blocks_ * sizeof(Input); }
  static int64_t padded_rows(int64_t rows) { return round_up(rows, kRows); }

  void pack(const View& weights, char* panel, Worker&) const {
    for (int first = 0; first < kPanel; first += kLanes) {
      Block* block = reinterpret_cast<Block*>(panel) + first / kStripCols * blocks_;
      for (int64_t col = 0; col < cols_; col += kMixBlock, ++block) {
        uint32_t words[kLanes][Block::kWords];
        for (int lane = 0; lane < kLanes; ++lane) {
          const Row row = weights.at(std::min<int64_t>(first + lane, weights.rows - 1));  // spare lanes repeat the last
          block->encode(first % kStripCols + lane, row, col, cols_, words[lane]);
        }
        for (int word = 0; word < Block::kWords; word += kLanes) {
          Words square[kLanes];
          for (int i = 0; i < kLanes; ++i) square[i] = read<Words>(words[i] + word);
          transpose(square);
          for (int i = 0; i < kLanes; ++i) block->words[word + i][first % kStripCols / kLanes] = square[i];
        }
      }
    }
  }

  int64_t input_bytes(int64_t padded_rows) const { return padded_rows * row_bytes(); }
  void place_inputs(char* memory, int64_t) { rows_ = reinterpret_cast<Input*>(memory); }

  // Rows lie in the order that a tile reads them: kRows at a time, block by block.
  void set_input(int64_t row, Row values, float*) const {
    Input* input = rows_ + row / kRows * kRows * blocks_ + row % kRows;
    for (int64_t col = 0, cols = cols_; col < cols; col += kMixBlock, input += kRows) input->set(values, col, cols);
  }

  void multiply(int64_t first_row, int64_t rows, const char* panel, float* sums, Worker&) const {
    // Each tile fetches its share of the next strip, so that the weights arrive while there is work to do.
    const int64_t lines = divide_up(sizeof(Block) / kCacheLine, divide_up(rows, kRows));
    const auto* strip = reinterpret_cast<const Block*>(panel);
    for (int col = 0; col < kPanel; col += kStripCols, strip += blocks_) {
      const auto* next = reinterpret_cast<const char*>(strip + blocks_);
      for (int64_t row = 0; row < rows; row += kRows, next += blocks_ * lines * kCacheLine) {
        multiply_tile(rows_ + (first_row + row) * blocks_, rows - row, strip, sums + row * kPanel + col, next, lines);
      }
    }
  }

 private:
  using Input = typename Block::Input;
  static constexpr int kRows = Block::kRows;

  template <int kTall = kRows>
  void multiply_tile(const Input* x, int64_t rows, const Block* block, float* out, const char* next,
                     int64_t lines) const {
    if constexpr (kTall > 1) {
      if (rows < kTall) return multiply_tile<kTall - 1>(x, rows, block, out, next, lines);
    }
    Floats totals[kTall][kStripVectors] = {};
    for (const Block* end = block + blocks_; block < end; ++block, x += kRows) {
      for (int64_t i = 0; i < lines; ++i, next += kCacheLine) __builtin_prefetch(next, 0, 2);
      block->accumulate(x, totals);
    }
    RC_UNROLL for (int i = 0; i < kTall; ++i) {
      RC_UNROLL for (int v = 0; v < kStripVectors; ++v) write(out + i * kPanel + v * kLanes, totals[i][v]);
    }
  }

  const int64_t cols_, blocks_;
  Input* rows_ = nullptr;
};

}  // namespace regioncap::RC_ISA
