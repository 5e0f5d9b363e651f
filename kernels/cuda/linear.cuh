// A matrix product and what follows it, for the ops that are built on one.
#pragma once

#include "each.cuh"

namespace regioncap::cuda {

__device__ inline float times_sigmoid(float x, float y) {
  return __fdividef(x, 1 + quick_exp2(fminf(y * -kLog2E, 100)));
}

__device__ inline float activate(float x, int activation) {
  switch (activation) {
    case RC_GELU:
      return 0.5f * x * (1 + erff(x * 0.70710678f));
    case RC_GELU_TANH:
      return times_sigmoid(x, x * (1.5957691f + 0.071354816f * x * x));
    case RC_QUICK_GELU:
      return times_sigmoid(x, 1.702f * x);
    case RC_SILU:
      return times_sigmoid(x, x);
    case RC_RELU:
      return x < 0 ? 0 : x;
    default:
      return x;
  }
}

// What follows a product.
struct Finish {
  __device__ void operator()(int row, int quad, Quad sums) const {
    const Quad biases = bias ? bias.load(0, quad) : Quad{};
    const Quad gates = gate ? gate.load(row, quad) : Quad{{1, 1, 1, 1}};
    const Quad residuals = residual ? residual.load(row, quad) : Quad{};
    RC_UNROLL for (int i = 0; i < 4; ++i) sums[i] = activate(sums[i] + biases[i], activation) * gates[i] + residuals[i];
    RC_UNROLL for (int i = 0; i < 4; ++i) sums[i] = activate(sums[i], rectify ? RC_RELU : RC_IDENTITY);
    out.store(row, quad, sums);
  }

  View out, bias = {}, gate = {}, residual = {};
  int activation = RC_IDENTITY;
  bool rectify = false;  // last of all
};

// Finishes x weight^T.
void apply_layer(Device& device, View x, const View& weight, const Finish& finish);

}  // namespace regioncap::cuda
