// Placing boxes, intersection over union, and non-maximum suppression.
#pragma once

#include "top_k.hpp"

namespace regioncap::RC_ISA {

inline void place_boxes(Device& device, const rc_place_boxes& op) {
  const View boxes = device.view(op.boxes), deltas = device.view(op.deltas), picks = device.view(op.picks);
  const View out = device.view(op.out);
  device.for_rows(picks.rows, 16, [&](int64_t row, Worker&) {
    const int32_t pick = *picks.row<int32_t>(row);
    if (pick < 0) return void(std::fill_n(out.row<float>(row), 4, kInfinity));
    if (deltas) check_range(pick, 1, deltas.rows, "a row index");
    place_box(op, boxes.row<float>(pick % boxes.rows), deltas ? deltas.row<float>(pick) : nullptr, pick / boxes.rows,
              out.row<float>(row));
  });
}

// A box in each lane. Empty lanes are zeros, which overlap nothing.
struct BoxLanes {
  static BoxLanes all(const float* box) {
    return {splat(box[0]), splat(box[1]), splat(box[2]), splat(box[3]), splat(area_of(box))};
  }

  void set(int lane, const float* box) {
    x1[lane] = box[0], y1[lane] = box[1], x2[lane] = box[2], y2[lane] = box[3];
    area[lane] = area_of(box);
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

// Leaves, best first, up to `limit` of one class's candidates. Each meets only the boxes kept so far, so there is no
// matrix of pairs, and a full list ends the work: even the sorting, which goes only as far as it must.
inline void suppress(std::vector<Ranked>& candidates, const View& boxes, float threshold, int64_t limit,
                     Worker& worker) {
  const int64_t size = candidates.size();
  BoxLanes* winners = worker.scratch.get<BoxLanes>(divide_up(std::min(size, limit), kLanes));
  const auto first = candidates.begin();
  int64_t found = 0;
  for (int64_t i = 0, sorted = 0; i < size && found < limit; ++i) {
    if (i == sorted) {
      sorted = std::min(size, 2 * (sorted + limit));
      std::nth_element(first + i, first + sorted, candidates.end());
      std::sort(first + i, first + sorted);
    }
    const float* corners = boxes.row<float>(candidates[i].index);
    const BoxLanes box = BoxLanes::all(corners);
    const BoxLanes *rival = winners, *end = winners + divide_up(found, kLanes);
    while (rival < end && !any_greater(box.overlap(*rival), splat(threshold))) ++rival;
    if (rival < end) continue;
    if (found % kLanes == 0) winners[found / kLanes] = BoxLanes();
    winners[found / kLanes].set(found % kLanes, corners);
    candidates[found++] = candidates[i];
  }
  candidates.resize(found);
}

// Classes never meet, so each class of each group is a task of its own.
inline void nms(Device& device, const rc_nms& op) {
  const View boxes = device.view(op.boxes), scores = device.view(op.scores), classes = device.view(op.classes);
  const View groups = device.view(op.groups), kept = device.view(op.kept);
  std::vector<std::unordered_map<int32_t, std::vector<Ranked>>> by_class(groups.rows);
  device.for_tasks(groups.rows, [&](int64_t group, Worker&) {
    const int32_t first = groups.row<int32_t>(group)[0], size = groups.row<int32_t>(group)[1];
    check_range(first, size, boxes.rows, "a group of boxes");
    if (!classes) by_class[group][0].reserve(size);
    for (int32_t i = first; i < first + size; ++i) {
      const float *box = boxes.row<float>(i), score = *scores.row<float>(i);
      if (std::isfinite(score) && std::all_of(box, box + 4, [](float v) { return std::isfinite(v); })) {
        by_class[group][classes ? *classes.row<int32_t>(i) : 0].push_back({score, i});
      }
    }
  });

  std::vector<std::vector<Ranked>*> lists;
  for (auto& group : by_class) {
    for (auto& [label, list] : group) lists.push_back(&list);
  }
  device.for_tasks(lists.size(),
                   [&](int64_t i, Worker& worker) { suppress(*lists[i], boxes, op.threshold, kept.cols, worker); });

  device.for_rows(groups.rows, kept.cols, [&](int64_t group, Worker&) {
    std::vector<Ranked> winners;
    for (const auto& [label, list] : by_class[group]) winners.insert(winners.end(), list.begin(), list.end());
    if (by_class[group].size() > 1) std::sort(winners.begin(), winners.end());
    for (int64_t i = 0, found = winners.size(); i < kept.cols; ++i) {
      kept.row<int32_t>(group)[i] = i < found ? winners[i].index : -1;
    }
  });
}

}  // namespace regioncap::RC_ISA
