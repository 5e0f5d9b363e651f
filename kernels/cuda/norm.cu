// A block to a row. Up to 4,096 columns stay in registers, so memory is read once.
#include "block.cuh"

namespace regioncap::cuda {
namespace {

__global__ void __launch_bounds__(kMaxThreads)
    norm_rows(View x, View gain, View bias, View out, int kind, float epsilon) {
  WarpSums& sums = shared<WarpSums>();
  const int rows = x.rows(), own = threadIdx.x;
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const Quad held = own < x.quads() ? x.load(row, own) : Quad{};
    const auto for_quads = [&](auto visit) {
      for (int quad = own; quad < x.quads(); quad += blockDim.x) visit(quad, quad == own ? held : x.load(row, quad));
    };
    float mean = 0, squares = 0;
    if (kind == RC_LAYER_NORM) {
      for_quads([&](int, const Quad& values) { mean += (values[0] + values[1]) + (values[2] + values[3]); });
      mean = block_sum(mean, sums) / x.cols;
    }
    for_quads([&](int quad, const Quad& values) {
      RC_UNROLL for (int i = 0; i < 4; ++i) {
        if (4 * quad + i < x.cols) squares += (values[i] - mean) * (values[i] - mean);
      }
    });
    squares = block_sum(squares, sums);
    const float scale = 1 / (kind == RC_UNIT_LENGTH ? sqrtf(squares) + epsilon : sqrtf(squares / x.cols + epsilon));
    for_quads([&](int quad, Quad values) {
      const Quad gains = gain ? gain.load(0, quad) : Quad{{1, 1, 1, 1}}, biases = bias ? bias.load(0, quad) : Quad{};
      RC_UNROLL for (int i = 0; i < 4; ++i) values[i] = (values[i] - mean) * scale * gains[i] + biases[i];
      out.store(row, quad, values);
    });
  }
}

}  // namespace

void norm(Device& device, const rc_norm& op) {
  const View x = device.view(op.x);
  const unsigned threads = std::min<int64_t>(divide_up(x.quads(), kWarpSize) * kWarpSize, kMaxThreads);
  device.launch(norm_rows, {device.enough_blocks(x.capacity), threads, sizeof(WarpSums)}, x, device.view(op.gain),
                device.view(op.bias), device.output(op.out), op.kind, op.epsilon);
}

}  // namespace regioncap::cuda
