// Loads and stores of any floating-point type, as float32 vectors.
#pragma once

#include "simd.hpp"

namespace regioncap::RC_ISA {

// The upper half of the result is the nearest bfloat16.
RC_INLINE Words round_to_bfloat16(Floats value) { return (Words)value + 0x8000; }

RC_INLINE Floats from_float16(Words bits) {
  const Words magnitude = (bits & 0x7fff) << 13;
  const Words finite = (Words)((Floats)magnitude * 0x1p112f);  // moves the exponent's bias from 15 to 127
  return (Floats)((magnitude >= 0x0f800000 ? magnitude | 0x7f800000 : finite) | (bits & 0x8000) << 16);
}

RC_INLINE Floats load(Row row, int64_t index, int count = kLanes) {
  if (row.type == RC_FLOAT32) return read<Floats>(row.data + 4 * index, count);
  const Words bits = widen(read<Halves>(row.data + 2 * index, count));
  return row.type == RC_BFLOAT16 ? (Floats)(bits << 16) : from_float16(bits);
}

// Only checkpoints hold float16, so nothing stores it.
RC_INLINE void store(Row row, int64_t index, Floats value, int count = kLanes) {
  if (row.type == RC_FLOAT32) return write(row.data + 4 * index, value, count);
  write(row.data + 2 * index, low_halves(round_to_bfloat16(value) >> 16), count);
}

RC_INLINE void prefetch(Row row, int64_t size) {
  for (int64_t byte = 0; byte < size * size_of(row.type); byte += kCacheLine) __builtin_prefetch(row.data + byte);
}

inline void convert(Row from, Row to, int64_t size) {
  if (from.type == to.type) {
    std::memcpy(to.data, from.data, size * size_of(to.type));
  } else {
    for_vectors(size, [=](int64_t i, int count) { store(to, i, load(from, i, count), count); });
  }
}

// Also fills with zeros up to `padded_size`.
inline void convert(Row from, Row to, int64_t size, int64_t padded_size) {
  convert(from, to, size);
  if (padded_size > size) std::memset(to.data + size * size_of(to.type), 0, (padded_size - size) * size_of(to.type));
}

}  // namespace regioncap::RC_ISA
