// Where RoIAlign's samples fall.
#pragma once

#include "box.cuh"

namespace regioncap::cuda {

// A cell of the map, and its share of a bin.
struct alignas(8) Tap {
  int32_t cell;
  float weight;
};

// One axis of a box. Products are rounded on their own, as on the CPU, since a sample's side of the map's edge matters.
class RoiAxis {
 public:
  __device__ RoiAxis(const rc_roi_align& op, float from, float to, int cells, int bins) : cells_(cells) {
    const float shift = op.aligned ? 0.5f : 0, end = __fmul_rn(to, op.scale) - shift;
    start_ = __fmul_rn(from, op.scale) - shift;
    if (!(fabsf(start_) <= RC_ROI_REACH && fabsf(end) <= RC_ROI_REACH)) return;
    bin_size_ = (op.aligned ? end - start_ : fmaxf(end - start_, 1)) / bins;
    samples_ = op.samples > 0 ? op.samples : static_cast<int>(ceilf(bin_size_));
  }

  // Calls visit(tap) for the two cells around each of a bin's samples that lies on the map.
  template <class Visit>
  __device__ void for_taps(int bin, const Visit& visit) const {
    const float origin = start_ + __fmul_rn(bin, bin_size_);
    const auto place = [&](int sample) { return origin + (sample + 0.5f) * bin_size_ / samples_; };
    // A bin far larger than the map has millions of samples, so a binary search skips those before it.
    int sample = 0;
    for (int end = bin_size_ > 0 && origin < -1 ? samples_ : 0; sample < end;) {
      const int middle = (sample + end) / 2;
      place(middle) < -1 ? sample = middle + 1 : end = middle;
    }
    for (; sample < samples_; ++sample) {
      const float exact = place(sample), at = fminf(fmaxf(exact, 0), cells_ - 1);
      if (exact > cells_ && bin_size_ > 0) break;
      if (exact < -1 || exact > cells_) continue;
      const int low = static_cast<int>(at);
      visit(Tap{low, (1 - (at - low)) / samples_});
      visit(Tap{min(low + 1, cells_ - 1), (at - low) / samples_});
    }
  }

 private:
  int cells_, samples_ = 0;
  float start_ = 0, bin_size_ = 0;
};

// A RoIAlign op's tensors.
struct RoiAlign {
  RoiAlign(const Device& device, const rc_roi_align& op)
      : features(device.view(op.features)),
        boxes(device.view(op.boxes)),
        images(device.view(op.images)),
        out(device.output(op.out)),
        op(op) {}

  __device__ RoiAxis across(const Box& box) const { return {op, box.x1, box.x2, op.width, op.out_width}; }
  __device__ RoiAxis down(const Box& box) const { return {op, box.y1, box.y2, op.height, op.out_height}; }

  // The first row of a box's image, or -1 if that is out of range.
  __device__ int64_t first_row(int box) const {
    const int64_t cells = op.height * op.width, first = images ? *images.row<int32_t>(box) * cells : 0;
    return features.has_rows(first, cells, Index::kImage) ? first : -1;
  }

  View features, boxes, images, out;
  rc_roi_align op;
};

bool roi_align_plainly(Device& device, const rc_roi_align& op);

}  // namespace regioncap::cuda
