// The kernels with the 128-bit vectors that every processor has: SSE2 or NEON.
#include "device.hpp"

#define RC_ISA baseline
#define RC_LANES 4
#include "vectorized.hpp"
