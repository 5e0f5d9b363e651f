#include "each.cuh"
#include "place_box.hpp"

namespace regioncap::cuda {

void place_boxes(Device& device, const rc_place_boxes& op) {
  const View boxes = device.view(op.boxes), deltas = device.view(op.deltas), picks = device.view(op.picks);
  const View out = device.output(op.out);
  for_each<4>(device, picks, 1, [=] __device__(int row, int) {
    const int32_t pick = *picks.row<int32_t>(row), anchors = boxes.capacity;
    if (pick < 0) return out.store(row, 0, {{INFINITY, INFINITY, INFINITY, INFINITY}});
    if (deltas && !deltas.has_rows(pick, 1, Index::kRow)) return;
    place_box(op, boxes.row<float>(pick % anchors), deltas ? deltas.row<float>(pick) : nullptr, pick / anchors,
              out.row<float>(row));
  });
}

}  // namespace regioncap::cuda
