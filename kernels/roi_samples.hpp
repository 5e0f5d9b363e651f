// Where RoIAlign's samples fall. The two axes are independent, so this describes one.
#pragma once

#include "device.hpp"

namespace regioncap {

// A cell of the map, and its share of a bin.
struct Tap {
  int32_t cell;
  float weight;
};

class RoiAxis {
 public:
  RoiAxis(const rc_roi_align& op, float from, float to, int cells, int bins) : cells_(cells) {
    const float shift = op.aligned ? 0.5f : 0;
    start_ = from * op.scale - shift;
    const float end = to * op.scale - shift;
    if (!(std::abs(start_) <= RC_ROI_REACH && std::abs(end) <= RC_ROI_REACH)) return;
    bin_size_ = (op.aligned ? end - start_ : std::max(end - start_, 1.f)) / bins;
    samples_ = op.samples > 0 ? op.samples : static_cast<int>(std::ceil(bin_size_));
  }

  // Calls visit(low, high) with the two cells around each of a bin's samples that lies on the map.
  template <class Visit>
  void for_samples(int bin, const Visit& visit) const {
    const float origin = start_ + bin * bin_size_;
    const auto place = [&](int sample) { return origin + (sample + 0.5f) * bin_size_ / samples_; };
    // A bin far larger than the map has millions of samples, so skip straight to those that matter.
    const bool rising = bin_size_ > 0;
    int sample = 0;
    for (int leap = rising ? samples_ : 0; leap > 0; leap /= 2) {
      while (sample + leap <= samples_ && place(sample + leap - 1) < -1) sample += leap;
    }
    for (; sample < samples_ && !(rising && place(sample) > cells_); ++sample) {
      if (place(sample) < -1 || place(sample) > cells_) continue;
      const float at = std::clamp(place(sample), 0.f, cells_ - 1.f);
      const int low = static_cast<int>(at);
      visit(Tap{low, (1 - (at - low)) / samples_}, Tap{std::min(low + 1, cells_ - 1), (at - low) / samples_});
    }
  }

 private:
  int cells_, samples_ = 0;
  float start_ = 0, bin_size_ = 0;
};

// One box of an op.
struct Roi {
  Roi(const Device& device, const rc_roi_align& op, int64_t index) : Roi(op, device.view(op.boxes).row<float>(index)) {
    const View images = device.view(op.images);
    const int64_t cells = int64_t{op.height} * op.width, image = images ? *images.row<int32_t>(index) : 0;
    check_range(image, 1, device.view(op.features).rows / cells, "a box's image");
    first_row = image * cells;
  }

  RoiAxis x, y;
  int64_t first_row = 0;  // of its image's features

 private:
  Roi(const rc_roi_align& op, const float* box)
      : x(op, box[0], box[2], op.width, op.out_width), y(op, box[1], box[3], op.height, op.out_height) {}
};

}  // namespace regioncap
