// Exponentials, and the activations that are built on them.
#pragma once

#include "simd.hpp"

namespace regioncap::RC_ISA {

constexpr float kLog2E = 1.44269504f;

// 2^x, for x up to 127. It stops falling at 2^-100, which keeps products of it clear of slow subnormals.
// The polynomials are minimax fits on [-0.5, 0.5]: exact to float32's last bits, or coarse, to 1e-4.
template <bool kCoarse = false>
RC_INLINE Floats exp2(Floats x) {
  const Exponent exponent(max(splat(-100), x));
  const Floats f = exponent.rest;
  if (kCoarse) return exponent.scale(0.999928072f + f * (0.693260987f + f * (0.242611143f + f * 0.0551716704f)));
  const Floats tail = 0.0555071328f + f * (0.00967554166f + f * 0.00132764721f);
  return exponent.scale(1.00000007f + f * (0.693146967f + f * (0.240221197f + f * tail)));
}

// x sigmoid(y)
RC_INLINE Floats times_sigmoid(Floats x, Floats y) { return x / (1 + exp2(min(splat(100), y * -kLog2E))); }

// With erfc from Abramowitz and Stegun's formula 7.1.26, which is within 1.5e-7.
RC_INLINE Floats gelu(Floats x) {
  const Floats z = abs(x) * 0.70710678f, t = 1 / (1 + 0.3275911f * z);
  const Floats series =
      t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
  return max(Floats{}, x) - 0.5f * abs(x) * series * exp2(z * z * -kLog2E);
}

template <int kCount>
RC_INLINE void activate(Floats (&values)[kCount], int activation) {
  const auto apply = [&](auto function) { RC_UNROLL for (Floats& x : values) x = function(x); };
  switch (activation) {
    case RC_GELU:
      return apply([&](Floats x) { return gelu(x); });
    case RC_GELU_TANH:
      return apply([&](Floats x) { return times_sigmoid(x, x * (1.5957691f + 0.071354816f * x * x)); });
    case RC_QUICK_GELU:
      return apply([&](Floats x) { return times_sigmoid(x, 1.702f * x); });
    case RC_RELU:
      return apply([&](Floats x) { return max(Floats{}, x); });
    case RC_SILU:
      return apply([&](Floats x) { return times_sigmoid(x, x); });
  }
}

}  // namespace regioncap::RC_ISA
