// What a CPU rung includes: the device, the registry, and access to single values of any floating-point type.
#pragma once

#include "device.hpp"
#include "rungs.hpp"

#define RC_ISA baseline
#define RC_LANES 4
#include "convert.hpp"

namespace regioncap {

inline float get(const View& view, int64_t row, int64_t col) { return baseline::load(view.at(row), col, 1)[0]; }

// Copies `count` values of a row, from a column on.
inline void get(const View& view, int64_t row, int64_t col, int64_t count, float* to) {
  baseline::convert(view.at(row, col), to, count);
}

inline void set(const View& view, int64_t row, int64_t col, float value) {
  baseline::store(view.at(row), col, baseline::splat(value), 1);
}

}  // namespace regioncap
