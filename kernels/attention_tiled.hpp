// Attention in tiles, with a running softmax, so that scores never leave the L1 cache.
//
// Each lane holds one query throughout. Both products are then those of words.hpp, so one kernel serves every format,
// and the softmax needs no sums across lanes.
#pragma once

#include "attention_inputs.hpp"
#include "narrow.hpp"

namespace regioncap::RC_ISA {

template <class Format>
class TiledAttention {
  static constexpr bool kNarrow = std::is_same_v<Format, NarrowWords>;

 public:
  // Registers hold kStep x kVectors sums.
  static constexpr int kStep = 4, kVectors = kLanes == 16 ? 4 : kNarrow ? 2 : 3, kQueries = kVectors * kLanes;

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
      const Floats scales = kQuantized ? column_scales(values + col) : splat(1);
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
      if (first_key + kBlock <= seen_by_all) {
        add_block<false>(tile, first_key, kBlock);
      } else {
        add_block<true>(tile, first_key, round_up(std::min(kBlock, seen_by_any - first_key), kStep));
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

  // What one level is worth in each of kLanes columns of values.
  Floats column_scales(const float* values) const {
    Floats peaks{}, longest{};
    for (int64_t first = 0; first < padded_keys_; first += kBlock) {
      HalfLengths lengths;
      for (int64_t i = first; i < std::min(first + kBlock, padded_keys_); i += kStep) {
        Floats rows[kStep];
        RC_UNROLL for (int j = 0; j < kStep; ++j) {
          rows[j] = read<Floats>(values + (i + j) * width_);
          peaks = max(peaks, abs(rows[j]));
        }
        if (kNarrow) lengths.add(rows);
      }
      longest = max(longest, max(lengths.low, lengths.high));
    }
    return max(max(peaks / 127, square_root(longest) / kNarrowLength), splat(kLeastScale));
  }

  Quantized pack_row(Row row, int zero_point, float* mixed, uint32_t* words) const {
    if (kNarrow) return quantize_narrow(row, 0, in_.head_size, zero_point, words);
    if (kQuantized) return quantize(row, in_.head_size, zero_point, mixed, reinterpret_cast<char*>(words));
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

  template <bool kWholeBlock, int kWide>
  RC_INLINE static void multiply(Sums (&sums)[kStep][kWide], const Words (*lanes)[kWide], int64_t depth,
                                 const uint32_t* words, int64_t across, int64_t down) {
    if constexpr (kNarrow && kWholeBlock) return multiply_block(sums, lanes, words, across, down);
    multiply_words<Format>(sums, lanes, depth, words, across, down);
  }

  struct Weighed {
    Floats total;  // of the weights as rounded
    Floats unit;   // what a weight of 1 is worth, beside the peak
  };

  // Turns vector v of a block's scores into weights.
  template <bool kMasked, int kWide>
  RC_INLINE static Weighed weigh(Floats (*scores)[kWide], int keys, int v, Floats scale, Floats peak,
                                 Words (*weights)[kWide]) {
    constexpr float kTopExponent = kQuantized ? 7.99f : 0;
    const Floats shift = kTopExponent - peak;
    const auto exponential = [&](int key) {
      const Floats score = scores[key][v], weight = exp2<kPerWord != 1>(score * scale + shift);
      return !kMasked ? weight : score > kHidden ? weight : Floats{};
    };
    Floats unit = splat(1);
    if constexpr (kNarrow) {  // the weights' length sets their scale, so they take two passes
      HalfLengths lengths;
      for (int key = 0; key < keys; key += kPerWord) {
        Floats group[kPerWord];
        RC_UNROLL for (int i = 0; i < kPerWord; ++i) scores[key + i][v] = group[i] = exponential(key + i);
        lengths.add(group);
      }
      unit = max(square_root(max(lengths.low, lengths.high)) * (1 / kNarrowLength), unit);
    }
    const Floats inverse = 1 / unit;
    Sums total{};
    for (int key = 0; key < keys; key += kPerWord) {
      Floats group[kPerWord];
      RC_UNROLL for (int i = 0; i < kPerWord; ++i) group[i] =
          kNarrow ? scores[key + i][v] * inverse : exponential(key + i);
      weights[key / kPerWord][v] = Format::interleave(group);
      total = Format::dot(total, weights[key / kPerWord][v], Words{} + Format::kOnes);
    }
    return {Format::total(total), unit};
  }

  template <bool kMasked, int kWide>
  void add_block(Tile<kWide>& tile, int first_key, int keys) const {
    // Products of queries and keys.
    const int64_t key_words = kNarrow ? kBlockWords : key_words_;
    Floats scores[kBlock][kWide], peaks[kWide];
    RC_UNROLL for (int v = 0; v < kWide; ++v) peaks[v] = splat(kHidden);
    for (int step = 0; step < keys; step += kStep) {
      const int key = first_key + step;
      Sums sums[kStep][kWide];
      RC_UNROLL for (int i = 0; i < kStep; ++i) {
        RC_UNROLL for (int v = 0; v < kWide; ++v) {
          sums[i][v] = kQuantized ? (Sums)broadcast(&key_scales_[key + i].start) : Sums{};
        }
      }
      multiply<true>(sums, tile.queries, key_words, keys_ + key * key_words, key_words, 1);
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

    // Weights are relative to this block's own peak, so that in int8 every block gets all the levels.
    Words weights[kBlock / kPerWord][kWide];
    Floats old_share[kWide], new_share[kWide];
    for (int v = 0; v < kWide; ++v) {
      const Floats peak = peaks[v] > kHidden ? peaks[v] * tile.scales[v] : splat(kHidden);
      const auto [total, unit] = weigh<kMasked>(scores, keys, v, tile.scales[v], peak, weights);
      const Floats highest = max(tile.peaks[v], peak);
      old_share[v] = exp2(tile.peaks[v] - highest);
      new_share[v] = exp2(peak - highest) * unit;
      tile.totals[v] = tile.totals[v] * old_share[v] + total * new_share[v];
      tile.peaks[v] = highest;
    }

    // Products of weights and values.
    for (int col = 0; col < in_.head_size; col += kStep) {
      Sums sums[kStep][kWide] = {};
      multiply<!kMasked>(sums, weights, keys / kPerWord, values_ + first_key / kPerWord * width_ + col, 1, width_);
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
