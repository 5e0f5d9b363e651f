// NMS, a block to a group, with no full sort and no matrix of pairs.
//
// The block takes the next best candidates, one to a thread, and drops those that an earlier winner suppresses. Its
// warps then settle their 32 in turn, in registers. A full list ends the work, and no count goes to the host.
//
// A long list of many classes is the exception. Classes never meet, so they are dealt out to several blocks, whose
// lists are then merged.
#include "box.cuh"
#include "each.cuh"

namespace regioncap::cuda {
namespace {

struct Shared {
  Selector selector;
  Box boxes[kMaxThreads];
  int labels[kMaxThreads];
  uint32_t winners[kMaxThreads / kWarpSize];  // a bit for each lane
};

struct Candidate {
  __device__ bool overlaps(const Shared& s, int slot, float threshold) const {
    return s.labels[slot] == label && box.iou(s.boxes[slot]) > threshold;
  }

  Box box;
  int label;
  bool alive;
};

__device__ void meet_earlier_winners(const Nms& in, Shared& s, const int32_t* winners, int count, Candidate& own) {
  const int thread = threadIdx.x;
  for (int first = 0; first < count; first += blockDim.x) {
    const int staged = min(count - first, static_cast<int>(blockDim.x));
    if (thread < staged) {
      s.boxes[thread] = Box::at(in.boxes, winners[first + thread]);
      s.labels[thread] = in.label(winners[first + thread]);
    }
    __syncthreads();
    for (int slot = 0; slot < staged && own.alive; ++slot) own.alive = !own.overlaps(s, slot, in.threshold);
    __syncthreads();
  }
}

// The lanes that no winning lane of their `rivals` suppresses. Rivals are earlier lanes, so each round settles at least
// one more, and a chain of overlaps is seldom long.
__device__ uint32_t settle(bool alive, uint32_t rivals) {
  uint32_t winners = __ballot_sync(kAllLanes, alive), before;
  do {
    before = winners;
    winners = __ballot_sync(kAllLanes, alive && (rivals & before) == 0);
  } while (winners != before);
  return winners;
}

// Adds the winners among the best to the list, and returns its new length, which may be past the limit.
__device__ int sweep(const Nms& in, Shared& s, const Best& best, int32_t* list, int found) {
  const int thread = threadIdx.x, lane = thread % kWarpSize, warp = thread / kWarpSize, index = index_of(best.own);
  Candidate own{};
  if (thread < best.count) {
    own.box = Box::at(in.boxes, index);
    own.label = in.label(index);
    own.alive = own.box.finite();
  }
  meet_earlier_winners(in, s, list, found, own);
  s.boxes[thread] = own.box;
  s.labels[thread] = own.label;
  __syncthreads();

  uint32_t rivals = 0;
  for (int other = 0; other < lane && own.alive; ++other) {
    rivals |= uint32_t{own.overlaps(s, thread - lane + other, in.threshold)} << other;
  }
  for (int turn = 0; turn * kWarpSize < best.count && found < in.kept.cols; ++turn) {
    if (warp == turn) {
      const uint32_t winners = settle(own.alive, rivals);
      const int place = found + __popc(winners & ((1u << lane) - 1));
      if ((winners >> lane & 1) && place < in.kept.cols) list[place] = index;
      if (lane == 0) s.winners[turn] = winners;
    }
    __syncthreads();
    found += __popc(s.winners[turn]);
    for (uint32_t left = s.winners[turn]; left != 0 && warp > turn && own.alive; left &= left - 1) {
      own.alive = !own.overlaps(s, turn * kWarpSize + __ffs(left) - 1, in.threshold);
    }
  }
  return found;
}

__device__ int part_of(int label, int parts) { return uint64_t{label * 0x9e3779b9u} * parts >> 32; }

// `in.kept` has a row for each part of each group.
__global__ void __launch_bounds__(kMaxThreads) nms_parts(Nms in, int parts) {
  Shared& s = shared<Shared>();
  const int lists = in.groups.rows() * parts;
  for (int64_t list = blockIdx.x; list < lists; list += gridDim.x) {
    const Nms::Group group = in.group(list / parts);
    const auto rank_at = [&, part = static_cast<int>(list % parts)](int i) {
      const Rank rank = in.rank(group.first + i);
      return parts == 1 || part_of(in.label(group.first + i), parts) == part ? rank : kUnranked;
    };
    int found = 0, seen = 0;
    for (Rank bound = kAboveAll; found < in.kept.cols && seen < group.size;) {
      const Best best = s.selector.next(rank_at, group.size, bound, kMaxThreads);
      if (best.count == 0) break;
      found = sweep(in, s, best, in.kept.row<int32_t>(list), found);
      seen += best.count;
      bound = best.last;
    }
    in.close(list, found);
  }
}

// How many of a list's winners are better than a rank.
__device__ int count_better(const Nms& in, const int32_t* list, Rank rank) {
  int better = 0;
  for (int end = in.kept.cols; better < end;) {
    const int middle = better + (end - better) / 2;
    list[middle] >= 0 && in.rank(list[middle]) > rank ? better = middle + 1 : end = middle;
  }
  return better;
}

void merge_parts(Device& device, const Nms& in, const View& lists, int parts) {
  for_each(device, in.groups, in.kept.cols, [=] __device__(int group, int i) { in.kept.row<int32_t>(group)[i] = -1; });
  for_each(device, lists, lists.cols, [=] __device__(int list, int i) {
    const int group = list / parts, winner = group < in.groups.rows() ? lists.row<int32_t>(list)[i] : -1;
    if (winner < 0) return;
    int place = 0;
    for (int part = 0; part < parts; ++part)
      place += count_better(in, lists.row<int32_t>(group * parts + part), in.rank(winner));
    if (place < in.kept.cols) in.kept.row<int32_t>(group)[place] = winner;
  });
}

}  // namespace

void nms(Device& device, const rc_nms& op) {
  constexpr int64_t kMostPlaces = 16 << 20;  // in the parts' lists
  const Nms in(device, op);
  const int groups = in.groups.capacity, typical_size = divide_up(in.boxes.capacity, groups);
  const bool long_lists = in.classes && std::min(typical_size, in.kept.cols) > kMaxThreads;
  const int parts =
      long_lists ? std::max<int64_t>(std::min<int64_t>(device.processors, kMostPlaces / in.kept.cols) / groups, 1) : 1;

  Nms dealt = in;
  if (parts > 1) dealt.kept = device.scratch(RC_INT32, groups * parts, in.kept.cols);
  device.launch(nms_parts, {device.enough_blocks(groups * parts), threads_for(typical_size), sizeof(Shared)}, dealt,
                parts);
  if (parts > 1) merge_parts(device, in, dealt.kept, parts);
}

}  // namespace regioncap::cuda
