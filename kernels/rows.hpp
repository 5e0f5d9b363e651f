// The ops that move rows, or combine them element by element.
#pragma once

#include "convert.hpp"

namespace regioncap::RC_ISA {

inline Row listed_row(const View& table, const View& rows, int64_t index) {
  const int32_t row = *rows.row<int32_t>(index);
  check_range(row, 1, table.rows, "a row index");
  return table.at(row);
}

inline void gather(Device& device, const rc_gather& op) {
  const View table = device.view(op.table), rows = device.view(op.rows), out = device.view(op.out);
  device.for_rows(rows.rows, out.cols,
                  [&](int64_t i, Worker&) { convert(listed_row(table, rows, i), out.at(i), out.cols); });
}

inline void scatter(Device& device, const rc_scatter& op) {
  const View x = device.view(op.x), rows = device.view(op.rows), table = device.view(op.table);
  check_range(0, rows.rows, x.rows, "the number of row indices");
  device.for_rows(rows.rows, x.cols, [&](int64_t i, Worker&) { convert(x.at(i), listed_row(table, rows, i), x.cols); });
}

inline void elementwise(Device& device, const rc_elementwise& op) {
  const View a = device.view(op.a), b = device.view(op.b), out = device.view(op.out);
  if (a.rows > 0) check_range(0, 1, b.rows, "the second operand's first row");
  device.for_rows(a.rows, a.cols, [&](int64_t row, Worker&) {
    for_vectors(a.cols,
                [left = a.at(row), right = b.at(row % b.rows), to = out.at(row), kind = op.kind](int64_t i, int count) {
                  const Floats x = load(left, i, count), y = load(right, i, count);
                  store(to, i, kind == RC_ADD ? x + y : kind == RC_MULTIPLY ? x * y : max(Floats{}, x + y), count);
                });
  });
}

inline void rotary(Device& device, const rc_rotary& op) {
  const View x = device.view(op.x), angles = device.view(op.angles);
  const int64_t half = angles.cols / 2;
  device.for_rows(x.rows, x.cols, [&](int64_t row, Worker&) {
    const Row cosines = angles.at(row), sines = angles.at(row, half);
    for (int64_t head = 0; head < x.cols; head += angles.cols) {
      for_vectors(half, [=, front = x.at(row, head), back = x.at(row, head + half)](int64_t i, int count) {
        const Floats a = load(front, i, count), b = load(back, i, count);
        const Floats cosine = load(cosines, i, count), sine = load(sines, i, count);
        store(front, i, a * cosine - b * sine, count);
        store(back, i, b * cosine + a * sine, count);
      });
    }
  });
}

}  // namespace regioncap::RC_ISA
