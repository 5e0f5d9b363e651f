// Non-maximum suppression as it is defined: sort, then let each surviving box strike out all that it overlaps.
#include "plain.hpp"

namespace regioncap {
namespace {

// The outer max keeps the product out of a fused multiply-add, whose rounding could cross the threshold.
float area(float x1, float y1, float x2, float y2) { return std::max(0.f, std::max(0.f, x2 - x1) * (y2 - y1)); }

float iou(const float* a, const float* b) {
  const float shared = area(std::max(a[0], b[0]), std::max(a[1], b[1]), std::min(a[2], b[2]), std::min(a[3], b[3]));
  return shared > 0 ? shared / (area(a[0], a[1], a[2], a[3]) + area(b[0], b[1], b[2], b[3]) - shared) : 0;
}

bool nms(Device& device, const rc_nms& op) {
  const View boxes = device.view(op.boxes), scores = device.view(op.scores), classes = device.view(op.classes);
  const View groups = device.view(op.groups), kept = device.view(op.kept);
  constexpr int kMostBoxes = 20000;  // past which every pair takes seconds
  for (int64_t group = 0; group < groups.rows; ++group) {
    if (groups.row<int32_t>(group)[1] > kMostBoxes) return false;
  }
  const auto box = [&](int32_t i) { return boxes.row<float>(i); };
  const auto score = [&](int32_t i) { return *scores.row<float>(i); };
  const auto label = [&](int32_t i) { return classes ? *classes.row<int32_t>(i) : 0; };
  const auto finite = [](float value) { return std::isfinite(value); };

  device.for_tasks(groups.rows, [&](int64_t group, Worker&) {
    const int32_t first = groups.row<int32_t>(group)[0], size = groups.row<int32_t>(group)[1];
    check_range(first, size, boxes.rows, "a group of boxes");
    std::vector<int32_t> order;
    for (int32_t i = first; i < first + size; ++i) {
      if (finite(score(i)) && std::all_of(box(i), box(i) + 4, finite)) order.push_back(i);
    }
    std::stable_sort(order.begin(), order.end(), [&](int32_t a, int32_t b) { return score(a) > score(b); });
    for (auto best = order.begin(); best != order.end(); ++best) {
      const auto struck = [&](int32_t i) { return label(i) == label(*best) && iou(box(*best), box(i)) > op.threshold; };
      order.erase(std::remove_if(best + 1, order.end(), struck), order.end());
    }
    order.resize(kept.cols, -1);
    std::copy(order.begin(), order.end(), kept.row<int32_t>(group));
  });
  return true;
}

RC_RUNG(nms, plain, nms);

}  // namespace
}  // namespace regioncap
