// Intersection over union, and non-maximum suppression.
#pragma once

#include "top_k.hpp"

namespace regioncap::RC_ISA {

// A box in each lane. Empty lanes are zeros, which overlap nothing.
struct BoxLanes {
  static BoxLanes all(const float* box, int32_t label = 0) {
    return {splat(box[0]), splat(box[1]), splat(box[2]), splat(box[3]), splat(area_of(box)), Ints{} + label};
  }

  void set(int lane, const float* box, int32_t box_label = 0) {
    x1[lane] = box[0], y1[lane] = box[1], x2[lane] = box[2], y2[lane] = box[3];
    area[lane] = area_of(box);
    label[lane] = box_label;
  }

  // Here and in overlap, the outer max also keeps the product out of a fused multiply-add, whose rounding would
  // change which side of a threshold a pair falls on.
  static float area_of(const float* box) { return std::max(0.f, std::max(0.f, box[2] - box[0]) * (box[3] - box[1])); }

  RC_INLINE Floats overlap(const BoxLanes& other) const {
    const Floats width = max(min(x2, other.x2) - max(x1, other.x1), Floats{});
    const Floats shared = max(width * (min(y2, other.y2) - max(y1, other.y1)), Floats{});
    return max(shared / (area + other.area - shared), Floats{});  // turns 0 / 0 into 0
  }

  Floats x1, y1, x2, y2, area;
  Ints label;
};

inline void iou(Device& device, const rc_iou& op) {
  const View a = device.view(op.a), b = device.view(op.b), out = device.view(op.out);
  BoxLanes* others = device.shared.get<BoxLanes>(divide_up(b.rows, kLanes));
  for (int64_t i = 0; i < b.rows; ++i) others[i / kLanes].set(i % kLanes, b.row<float>(i));
  device.for_rows(a.rows, b.rows, [&](int64_t row, Worker&) {
    for_vectors(b.rows, [others, box = BoxLanes::all(a.row<float>(row)), to = out.row<float>(row)](
                            int64_t i, int count) { write(to + i, box.overlap(others[i / kLanes]), count); });
  });
}

// Each candidate meets only the boxes kept so far, so there is no matrix of pairs, and a full list ends the work.
inline void nms(Device& device, const rc_nms& op) {
  const View boxes = device.view(op.boxes), scores = device.view(op.scores), classes = device.view(op.classes);
  const View groups = device.view(op.groups), kept = device.view(op.kept);
  device.for_tasks(groups.rows, [&](int64_t group, Worker& worker) {
    const int32_t first = groups.row<int32_t>(group)[0], size = groups.row<int32_t>(group)[1];
    check_range(first, size, boxes.rows, "a group of boxes");
    std::vector<Ranked> candidates;
    for (int32_t i = first; i < first + size; ++i) {
      const float *box = boxes.row<float>(i), score = *scores.row<float>(i);
      if (std::isfinite(score) && std::all_of(box, box + 4, [](float v) { return std::isfinite(v); })) {
        candidates.push_back({score, i});
      }
    }
    std::sort(candidates.begin(), candidates.end());

    BoxLanes* winners = worker.scratch.get<BoxLanes>(divide_up(kept.cols, kLanes));
    int32_t* indices = kept.row<int32_t>(group);
    int64_t found = 0;
    for (size_t i = 0; i < candidates.size() && found < kept.cols; ++i) {
      const int32_t index = candidates[i].index, label = classes ? *classes.row<int32_t>(index) : 0;
      const BoxLanes box = BoxLanes::all(boxes.row<float>(index), label);
      bool suppressed = false;
      for (const BoxLanes* rival = winners; !suppressed && rival < winners + divide_up(found, kLanes); ++rival) {
        suppressed = any_greater(rival->label == box.label ? box.overlap(*rival) : Floats{}, splat(op.threshold));
      }
      if (suppressed) continue;
      if (found % kLanes == 0) winners[found / kLanes] = BoxLanes();
      winners[found / kLanes].set(found % kLanes, boxes.row<float>(index), label);
      indices[found++] = index;
    }
    std::fill(indices + found, indices + kept.cols, -1);
  });
}

}  // namespace regioncap::RC_ISA
