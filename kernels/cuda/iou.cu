// One pass, bound by its writes: a thread keeps four boxes of b in registers, and stores 16 bytes for each box of a.
#include "box.cuh"

namespace regioncap::cuda {
namespace {

constexpr int kThreads = 128;

__global__ void __launch_bounds__(kThreads) iou_strips(View a, View b, View out) {
  const int quad = blockIdx.x * kThreads + threadIdx.x, rows = a.rows(), others = b.rows();
  if (4 * quad >= others) return;
  Box boxes[4];
  RC_UNROLL for (int i = 0; i < 4; ++i) boxes[i] = Box::at(b, min(4 * quad + i, others - 1));
  for (int64_t row = blockIdx.y; row < rows; row += gridDim.y) {
    const Box box = Box::at(a, row);
    Quad overlaps;
    RC_UNROLL for (int i = 0; i < 4; ++i) overlaps[i] = box.iou(boxes[i]);
    out.store(row, quad, overlaps);
  }
}

}  // namespace

void iou(Device& device, const rc_iou& op) {
  constexpr int kThinning = 2;  // fewer blocks than usual, so that each reuses its boxes for more rows
  const View a = device.view(op.a), out = device.output(op.out);
  const unsigned across = divide_up(out.quads(), kThreads);
  const unsigned down = divide_up(device.enough_blocks(int64_t{kThinning} * across * a.capacity), kThinning * across);
  device.launch(iou_strips, {{across, down}, kThreads}, a, device.view(op.b), out);
}

}  // namespace regioncap::cuda
