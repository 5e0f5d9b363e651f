// RoIAlign as it is defined: a thread for each value, which works out its own samples.
#include "each.cuh"
#include "roi_align.cuh"

namespace regioncap::cuda {

bool roi_align_plainly(Device& device, const rc_roi_align& op) {
  const RoiAlign in(device, op);
  const int bins = op.out_height * op.out_width;
  for_each(device, in.out, in.out.cols, [=] __device__(int row, int channel) {
    const int index = row / bins, bin = row % bins;
    const int64_t first_row = index < in.boxes.rows() ? in.first_row(index) : -1;
    if (first_row < 0) return;
    const Box box = Box::at(in.boxes, index);
    const RoiAxis across = in.across(box);
    float sum = 0;
    in.down(box).for_taps(bin / in.op.out_width, [&](Tap y) {
      across.for_taps(bin % in.op.out_width, [&](Tap x) {
        sum += y.weight * x.weight * in.features.get(first_row + y.cell * in.op.width + x.cell, channel);
      });
    });
    in.out.set(row, channel, sum);
  });
  return true;
}

RC_RUNG(roi_align, plain, roi_align_plainly);

}  // namespace regioncap::cuda
