// Attention in tiles, with a running softmax, so that scores never leave the L1 cache.
//
// Each lane holds one query throughout. Both products are then "broadcast a word, multiply by vectors", and the softmax
// needs no sums across lanes. A word is one float32, two bfloat16 or four int8: one kernel serves all three.
#pragma once

#include "attention_inputs.hpp"
#include "quantize.hpp"

namespace regioncap::RC_ISA {

struct Float32Words {
  using Sums = Floats;
  static constexpr int kType = RC_FLOAT32, kPerWord = 1;
  RC_INLINE static Words interleave(const Floats* values) { return (Words)values[0]; }
  RC_INLINE static Sums dot(Sums sums, Words lanes, Words word) { return sums + (Floats)lanes * (Floats)word; }
  RC_INLINE static Floats total(Sums sums) { return sums; }
  static constexpr uint32_t kOnes = 0x3f800000;
};

#if RC_LANES == 16
struct Bfloat16Words {
  using Sums = Floats;
  static constexpr int kType = RC_BFLOAT16, kPerWord = 2;
  RC_INLINE static Words interleave(const Floats* values) {
    return round_to_bfloat16(values[0]) >> 16 | (round_to_bfloat16(values[1]) & 0xffff0000);
  }
  RC_INLINE static Sums dot(Sums sums, Words lanes, Words word) { return dot_bfloat16(sums, lanes, word); }
  RC_INLINE static Floats total(Sums sums) { return sums; }
  static constexpr uint32_t kOnes = 0x3f803f80;
};

// Lanes are unsigned (queries, weights) and broadcast words are signed (keys, values).
struct Int8Words {
  using Sums = Ints;
  static constexpr int kType = RC_INT8, kPerWord = 4;
  RC_INLINE static Words interleave(const Floats* values) {
    Words word{};
    RC_UNROLL for (int i = 0; i < 4; ++i) word |= ((Words)round_to_ints(values[i]) & 255) << (8 * i);
    return word;
  }
  RC_INLINE static Sums dot(Sums sums, Words lanes, Words word) { return dot_uint8_int8(sums, lanes, word); }
  RC_INLINE static Floats total(Sums sums) { return to_floats(sums); }
  static constexpr uint32_t kOnes = 0x01010101;
};
#endif

template <class Format>
class TiledAttention {
 public:
  // Registers hold kStep x kVectors sums.
  static constexpr int kStep = 4, kVectors = kLanes == 16 ? 4 : 3, kQueries = kVectors * kLanes;

  TiledAttention(const AttentionInputs& in, const Sequence& sequence, int key_head, void* memory)
      : in_(in),
        sequence_(sequence),
        key_head_(key_head),
        key_words_(key_words(in)),
        width_(round_up(in.head_size, kLanes)),
        padded_keys_(round_up(sequence.keys, kStep)),
        value_means_(static_cast<float*>(memory)),
        value_scales_(value_means_ + width_),
        values_(reinterpret_cast<uint32_t*>(value_scales_ + width_)),
        keys_(values_ + padded_keys_ / kPerWord * width_),
        key_scales_(reinterpret_cast<Quantized*>(keys_ + padded_keys_ * key_words_)) {}

  // The memory that one key head of a sequence needs.
  static int64_t bytes(const AttentionInputs& in, const Sequence& sequence) {
    const int64_t keys = round_up(sequence.keys, kStep), width = round_up(in.head_size, kLanes);
    return round_up(4 * ((2 + keys / kPerWord) * width + keys * key_words(in)) + keys * sizeof(Quantized), 64);
  }

  void pack_keys(Worker& worker) const {
    float* keys = centered_copy(&AttentionInputs::key, worker, nullptr);
    alignas(64) float mixed[kMaxHeadSize];
    for (int64_t i = 0; i < padded_keys_; ++i) {
      key_scales_[i] = pack_row(keys + i * width_, 0, mixed, keys_ + i * key_words_);
    }
  }

  void pack_values(Worker& worker) const {
    const float* values = centered_copy(&AttentionInputs::value, worker, value_means_);
    for (int64_t col = 0; col < width_; col += kLanes) {
      Floats scales = splat(1);
      if constexpr (kQuantized) {
        Floats peaks = splat(1e-30f);
        for (int64_t i = 0; i < sequence_.keys; ++i) peaks = max(peaks, abs(read<Floats>(values + i * width_ + col)));
        scales = peaks / 127;
      }
      write(value_scales_ + col, scales);
      const Floats inverses = 1 / scales;
      for (int64_t i = 0; i < padded_keys_; i += kPerWord) {
        Floats rows[kPerWord];
        RC_UNROLL for (int j = 0; j < kPerWord; ++j) rows[j] = read<Floats>(values + (i + j) * width_ + col) * inverses;
        write(values_ + i / kPerWord * width_ + col, Format::interleave(rows));
      }
    }
  }

  // Computes up to kQueries results of one head, with no more vectors than they need.
  template <int kWide = kVectors>
  void attend(int head, int first_query) const {
    const int queries = std::min(kQueries, sequence_.queries - first_query);
    if constexpr (kWide > 1) {
      if (queries <= (kWide - 1) * kLanes) return attend<kWide - 1>(head, first_query);
    }
    Tile<kWide> tile;
    load_queries(tile, head, first_query, queries);
    const int seen_by_all = in_.visible(sequence_, first_query);
    const int seen_by_any = in_.visible(sequence_, first_query + queries - 1);
    for (int first_key = 0; first_key < seen_by_any; first_key += kBlock) {
      const int keys = round_up(std::min(kBlock, seen_by_any - first_key), kStep);
      if (first_key + keys <= seen_by_all) {
        add_block<false>(tile, first_key, keys);
      } else {
        add_block<true>(tile, first_key, keys);
      }
    }
    store_results(tile, head, first_query, queries);
  }

 private:
  using Sums = typename Format::Sums;
  static constexpr int kPerWord = Format::kPerWord;
  static constexpr bool kQuantized = Format::kType == RC_INT8;
  static constexpr int kBlock = 64;         // keys between two updates of the softmax
  static constexpr float kHidden = -1e30f;  // the score of a key that a query does not see

  template <int kWide>
  struct Tile {
    Words queries[kMaxHeadSize / kPerWord][kWide];
    Floats results[kMaxHeadSize][kWide];
    Floats scales[kWide];  // from products to scores
    Floats peaks[kWide];   // the highest score so far, which `results` and `totals` are relative to
    Floats totals[kWide];
    Ints visible[kWide];
  };

  static int64_t key_words(const AttentionInputs& in) {
    return round_up(in.head_size, kQuantized ? kMixBlock : kPerWord) / kPerWord;
  }

  // Copies keys or values to [padded_keys_, width_]. For int8 it subtracts their mean, which costs no levels then:
  // the softmax ignores the keys' mean, and the values' is added back at the end.
  float* centered_copy(decltype(&AttentionInputs::key) source, Worker& worker, float* means_out) const {
    float* copy = worker.scratch.get<float>(padded_keys_ * width_);
    for (int64_t i = 0; i < sequence_.keys; ++i) {
      for_vectors(in_.head_size, [from = (in_.*source)(sequence_, i, key_head_), to = copy + i * width_](
                                     int64_t j, int count) { write(to + j, load(from, j, count)); });
    }
    std::fill(copy + sequence_.keys * width_, copy + padded_keys_ * width_, 0.f);
    for (int64_t col = 0; col < width_; col += kLanes) {
      Floats means{};
      if constexpr (kQuantized) {
        float* const end = copy + sequence_.keys * width_;
        for (float* at = copy + col; at < end; at += width_) means += read<Floats>(at);
        means /= static_cast<float>(std::max(sequence_.keys, 1));
        for (float* at = copy + col; at < end; at += width_) write(at, read<Floats>(at) - means);
      }
      if (means_out) write(means_out + col, means);
    }
    return copy;
  }

  Quantized pack_row(Row row, int zero_point, float* mixed, uint32_t* words) const {
    if (kQuantized) return quantize(row, in_.head_size, 127, zero_point, mixed, reinterpret_cast<char*>(words));
    convert(row, {words, Format::kType}, in_.head_size, key_words_ * kPerWord);
    return {1, 0};
  }

  template <int kWide>
  void load_queries(Tile<kWide>& tile, int head, int first_query, int queries) const {
    alignas(64) float mixed[kMaxHeadSize];
    alignas(64) uint32_t rows[kLanes][kMaxHeadSize / kPerWord] = {};
    for (int v = 0; v < kWide; ++v) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const int query = first_query + std::min(v * kLanes + lane, queries - 1);  // spare lanes repeat the last
        tile.scales[v][lane] =
            in_.scale * pack_row(in_.query(sequence_, query, head), kZeroPoint, mixed, rows[lane]).scale;
        tile.visible[v][lane] = in_.visible(sequence_, query);
      }
      for (int word = 0; word < key_words_; word += kLanes) {
        Words square[kLanes];
        for (int i = 0; i < kLanes; ++i) square[i] = read<Words>(rows[i] + word);
        transpose(square);
        for (int i = 0; i < kLanes; ++i) tile.queries[word + i][v] = square[i];
      }
      tile.peaks[v] = splat(kHidden);
      tile.totals[v] = Floats{};
      for (int col = 0; col < width_; ++col) tile.results[col][v] = Floats{};
    }
  }

  // sums[i][v] += the sum over d of lanes[d][v] . words[i * across + d * down]
  template <int kWide>
  RC_INLINE static void multiply(Sums (&sums)[kStep][kWide], const Words (*lanes)[kWide], int64_t depth,
                                 const uint32_t* words, int64_t across, int64_t down) {
    do {
      RC_UNROLL for (int i = 0; i < kStep; ++i) {
        const Words word = Words{} + words[i * across];
        RC_UNROLL for (int v = 0; v < kWide; ++v) sums[i][v] = Format::dot(sums[i][v], (*lanes)[v], word);
      }
      words += down;
      ++lanes;
    } while (--depth > 0);
  }

  template <bool kMasked, int kWide>
  void add_block(Tile<kWide>& tile, int first_key, int keys) const {
    // Products of queries and keys.
    Floats scores[kBlock][kWide], peaks[kWide];
    RC_UNROLL for (int v = 0; v < kWide; ++v) peaks[v] = splat(kHidden);
    for (int step = 0; step < keys; step += kStep) {
      const int key = first_key + step;
      Sums sums[kStep][kWide];
      RC_UNROLL for (int i = 0; i < kStep; ++i) {
        RC_UNROLL for (int v = 0; v < kWide; ++v) {
          sums[i][v] = Sums{};
          if constexpr (kQuantized) sums[i][v] -= key_scales_[key + i].sum * kZeroPoint;
        }
      }
      multiply(sums, tile.queries, key_words_, keys_ + key * key_words_, key_words_, 1);
      RC_UNROLL for (int i = 0; i < kStep; ++i) {
        RC_UNROLL for (int v = 0; v < kWide; ++v) {
          Floats score = Format::total(sums[i][v]);
          if (kQuantized) score *= key_scales_[key + i].scale;
          if (kMasked) score = tile.visible[v] > key + i ? score : splat(kHidden);
          peaks[v] = max(peaks[v], score);
          scores[step + i][v] = score;
        }
      }
    }

    // Weights are relative to this block's own peak, so that in int8 every block gets all 255 levels.
    constexpr float kTopExponent = kQuantized ? 7.99f : 0;
    Words weights[kBlock / kPerWord][kWide];
    Floats old_share[kWide], new_share[kWide];
    for (int v = 0; v < kWide; ++v) {
      const Floats scale = tile.scales[v];
      const Floats peak = peaks[v] > kHidden ? peaks[v] * scale : splat(kHidden), shift = kTopExponent - peak;
      Sums total{};
      for (int key = 0; key < keys; key += kPerWord) {
        Floats group[kPerWord];
        RC_UNROLL for (int i = 0; i < kPerWord; ++i) {
          const Floats score = scores[key + i][v];
          group[i] = exp2<kPerWord != 1>(score * scale + shift);
          if (kMasked) group[i] = score > kHidden ? group[i] : Floats{};
        }
        const Words word = weights[key / kPerWord][v] = Format::interleave(group);
        total = Format::dot(total, word, Words{} + Format::kOnes);  // of the weights as rounded
      }
      const Floats highest = max(tile.peaks[v], peak);
      old_share[v] = exp2(tile.peaks[v] - highest);
      new_share[v] = exp2(peak - highest);
      tile.totals[v] = tile.totals[v] * old_share[v] + Format::total(total) * new_share[v];
      tile.peaks[v] = highest;
    }

    // Products of weights and values.
    for (int col = 0; col < in_.head_size; col += kStep) {
      Sums sums[kStep][kWide] = {};
      multiply(sums, weights, keys / kPerWord, values_ + first_key / kPerWord * width_ + col, 1, width_);
      RC_UNROLL for (int i = 0; i < kStep; ++i) {
        RC_UNROLL for (int v = 0; v < kWide; ++v) {
          tile.results[col + i][v] = tile.results[col + i][v] * old_share[v] + Format::total(sums[i][v]) * new_share[v];
        }
      }
    }
  }

  template <int kWide>
  void store_results(const Tile<kWide>& tile, int head, int first_query, int queries) const {
    for (int v = 0; v < kWide; ++v) {
      const Floats inverse = 1 / tile.totals[v];
      for_vectors(in_.head_size, [&](int64_t col, int count) {
        Floats square[kLanes];
        for (int i = 0; i < kLanes; ++i) {
          const Floats result = tile.results[col + i][v] * inverse * value_scales_[col + i] + value_means_[col + i];
          square[i] = tile.visible[v] > 0 ? result : Floats{};
        }
        transpose(square);
        for (int i = 0; i < std::min(kLanes, queries - v * kLanes); ++i) {
          store(in_.result(sequence_, first_query + v * kLanes + i, head), col, square[i], count);
        }
      });
    }
  }

  const AttentionInputs& in_;
  const Sequence sequence_;
  const int key_head_;
  const int64_t key_words_, width_, padded_keys_;
  float* const value_means_;     // [width_]
  float* const value_scales_;    // [width_]
  uint32_t* const values_;       // [padded_keys_ / kPerWord, width_]
  uint32_t* const keys_;         // [padded_keys_, key_words_]
  Quantized* const key_scales_;  // [padded_keys_]
};

}  // namespace regioncap::RC_ISA
