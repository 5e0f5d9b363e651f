// Every kernel, in namespace RC_ISA, for vectors of RC_LANES floats.
#pragma once

#include "attention.hpp"
#include "boxes.hpp"
#include "convolution.hpp"
#include "linear.hpp"
#include "norm.hpp"
#include "patches.hpp"
#include "resize.hpp"
#include "roi_align.hpp"
#include "rows.hpp"
#include "top_k.hpp"

namespace regioncap::RC_ISA {

inline void run(Device& device, const rc_step& step) {
  switch (step.code) {
#define RC_CASE(name)  \
  case rc_code_##name: \
    return name(device, step.op.name);
    RC_OPS(RC_CASE)
#undef RC_CASE
  }
  throw std::invalid_argument("unknown op");
}

const Kernels kKernels{run, packed_bytes, pack};

}  // namespace regioncap::RC_ISA
