#pragma once

#include <cstdint>
#include <memory>

namespace regioncap {

// A weight matrix is stored as panels of this many outputs: four AVX-512 vectors, as in oneDNN's own kernels.
constexpr int kPanel = 64;

// Multiplies blocks of rows by panels, through oneDNN, on the calling thread. Each thread has its own.
class PanelProduct {
 public:
  // `depth` is the length of a row, and `precision` is RC_FLOAT32, RC_BFLOAT16 or RC_INT8.
  PanelProduct(int precision, int64_t depth);
  ~PanelProduct();

  int64_t panel_bytes() const;

  // Lays out [kPanel, depth] weights as `multiply` reads them.
  void pack(const void* weights, void* panel);

  // sums[rows, kPanel] = x[rows, depth] panel^T. With int8 weights, x is uint8 and the sums are int32.
  // Both x and sums must have room for padded_rows(rows).
  void multiply(const void* x, int64_t rows, const void* panel, void* sums);

  // oneDNN compiles a kernel for each row count, so counts are rounded up to a few.
  static int64_t padded_rows(int64_t rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// out[rows, cols] = a[rows, depth] b[cols, depth]^T, for matrices that are not packed.
void multiply_unpacked(int64_t rows, int64_t cols, int64_t depth, const float* a, int64_t a_stride, const float* b,
                       int64_t b_stride, float* out, int64_t out_stride);

}  // namespace regioncap
