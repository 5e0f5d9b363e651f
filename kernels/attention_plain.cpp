// Attention as it is defined, in float32: for each query and head, all scores, their softmax, and a weighted sum.
#include <numeric>

#include "plain.hpp"

namespace regioncap {
namespace {

void attend(const Device& device, const rc_attention& op, int64_t query_row, const std::vector<int64_t>& key_rows) {
  const View q = device.view(op.q), k = device.view(op.k), v = device.view(op.v), out = device.view(op.out);
  const int64_t size = op.head_size, group = q.cols / k.cols;
  for (int64_t head = 0; head < q.cols / size; ++head) {
    std::vector<float> query(size), row(size), sums(size), scores;
    get(q, query_row, head * size, size, query.data());
    float peak = -INFINITY, total = 0;
    for (int64_t key : key_rows) {
      get(k, key, head / group * size, size, row.data());
      scores.push_back(std::inner_product(query.begin(), query.end(), row.begin(), 0.f) / std::sqrt(float(size)));
      peak = std::max(peak, scores.back());
    }
    for (size_t i = 0; i < key_rows.size(); ++i) {
      const float weight = std::exp(scores[i] - peak);
      get(v, key_rows[i], head / group * size, size, row.data());
      for (int64_t j = 0; j < size; ++j) sums[j] += weight * row[j];
      total += weight;
    }
    for (int64_t j = 0; j < size; ++j) set(out, query_row, head * size + j, key_rows.empty() ? 0 : sums[j] / total);
  }
}

bool attention(Device& device, const rc_attention& op) {
  const View sequences = device.view(op.sequences), listed = device.view(op.key_rows), k = device.view(op.k);
  for (int64_t i = 0; i < sequences.rows; ++i) {
    const int32_t* span = sequences.row<int32_t>(i);
    const int64_t first_query = span[0], queries = span[1], first_key = span[2], keys = span[3];
    check_range(first_query, queries, device.view(op.q).rows, "a sequence's queries");
    check_range(first_key, keys, listed ? listed.rows : k.rows, "a sequence's keys");
    device.for_tasks(queries, [&](int64_t query, Worker&) {
      std::vector<int64_t> visible;
      for (int64_t key = 0; key < (op.causal ? keys - queries + query + 1 : keys); ++key) {
        visible.push_back(listed ? *listed.row<int32_t>(first_key + key) : first_key + key);
        check_range(visible.back(), 1, k.rows, "a key's row");
      }
      attend(device, op, first_query + query, visible);
    });
  }
  return true;
}

RC_RUNG(attention, plain, attention);

}  // namespace
}  // namespace regioncap
