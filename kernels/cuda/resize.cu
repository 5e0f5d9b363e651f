// Resizing as Pillow does it: one axis at a time, with fixed-point weights and 8-bit pixels in between.
#include "each.cuh"

namespace regioncap::cuda {
namespace {

constexpr int kFractionBits = 22;

__host__ __device__ double radius_of(int filter) { return filter == RC_LANCZOS ? 3 : filter == RC_BICUBIC ? 2 : 1; }

__device__ double weigh(int filter, double x) {
  x = fabs(x);
  if (x >= radius_of(filter)) return 0;
  if (filter == RC_BILINEAR) return 1 - x;
  if (filter == RC_BICUBIC) return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * -0.5;
  const double angle = M_PI * x;
  return x == 0 ? 1 : sin(angle) / angle * (sin(angle / 3) / (angle / 3));
}

// Which input pixels make up each output pixel along one axis, and by how much. A column for each output pixel, so that
// neighbouring threads read neighbouring weights, holds the first input, the number of inputs, and their weights.
struct Taps {
  __device__ int32_t& at(int field, int pixel) const { return table.row<int32_t>(field)[pixel]; }

  // Output pixel `pixel`, from inputs that are `step` bytes apart.
  __device__ uint8_t apply(int pixel, const uint8_t* inputs, int64_t step) const {
    inputs += at(0, pixel) * step;
    int32_t sum = 1 << (kFractionBits - 1);
    for (int i = 0, count = at(1, pixel); i < count; ++i) sum += inputs[i * step] * at(2 + i, pixel);
    return min(max(sum >> kFractionBits, 0), 255);
  }

  View table;
};

__global__ void weigh_inputs(Taps taps, int filter, int inputs, double step) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= taps.table.cols) return;
  const double stretch = fmax(step, 1.0), reach = radius_of(filter) * stretch, center = (pixel + 0.5) * step;
  const int first = max(static_cast<int>(center - reach + 0.5), 0);
  const int count = min(static_cast<int>(fmin(center + reach + 0.5, 1.0 * inputs)) - first, taps.table.capacity - 2);
  const auto weight = [&](int i) { return weigh(filter, (first + i - center + 0.5) / stretch); };
  double total = 0;
  for (int i = 0; i < count; ++i) total += weight(i);
  taps.at(0, pixel) = first;
  taps.at(1, pixel) = count;
  for (int i = 0; i < count; ++i) taps.at(2 + i, pixel) = lround(weight(i) / total * (1 << kFractionBits));
}

// The weights are made on the device, so that a graph needs no copy from the host.
Taps make_taps(Device& device, int filter, int inputs, int outputs) {
  const double step = static_cast<double>(inputs) / outputs;
  const int most = std::min<double>(2 * std::ceil(radius_of(filter) * std::max(step, 1.0)) + 1, inputs);
  const Taps taps{device.scratch(RC_INT32, 2 + most, outputs)};
  device.launch(weigh_inputs, {static_cast<unsigned>(divide_up(outputs, kWarpSize)), kWarpSize}, taps, filter, inputs,
                step);
  return taps;
}

void resize_across(Device& device, int filter, const View& from, const View& to) {
  const Taps taps = make_taps(device, filter, from.cols / 3, to.cols / 3);
  for_each(device, to, to.cols, [=] __device__(int row, int col) {
    to.row<uint8_t>(row)[col] = taps.apply(col / 3, from.row<uint8_t>(row) + col % 3, 3);
  });
}

void resize_down(Device& device, int filter, const View& from, const View& to) {
  const Taps taps = make_taps(device, filter, from.capacity, to.capacity);
  for_each(device, to, to.cols, [=] __device__(int row, int col) {
    to.row<uint8_t>(row)[col] = taps.apply(row, from.row<uint8_t>(0) + col, from.stride);
  });
}

}  // namespace

void resize(Device& device, const rc_resize& op) {
  const View pixels = device.view(op.pixels), out = device.output(op.out);
  // The order changes the rounding, so it is the CPU's.
  const int64_t rows_lost = pixels.capacity - out.capacity, columns_lost = (pixels.cols - out.cols) / 3;
  const bool down_first = rows_lost > 0 && rows_lost > 2 * columns_lost;
  const View between = device.scratch(RC_UINT8, (down_first ? out : pixels).capacity, (down_first ? pixels : out).cols);
  (down_first ? resize_down : resize_across)(device, op.filter, pixels, between);
  (down_first ? resize_across : resize_down)(device, op.filter, between, out);
}

}  // namespace regioncap::cuda
