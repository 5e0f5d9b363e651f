// The contract between the engine and a back end: the ops, and the function table that runs them.
//
// The engine checks shapes before it records an op. A back end checks only what it reads at run time, such as indices.
// Package cgo mirrors every op's struct, and a test there keeps the two alike.
#ifndef REGIONCAP_OPS_H
#define REGIONCAP_OPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum rc_type { RC_FLOAT32, RC_BFLOAT16, RC_FLOAT16, RC_INT8, RC_UINT8, RC_INT32 };

// A plan names memory by its index in a list of addresses that comes with each run. Two indices are reserved.
enum { RC_ABSENT, RC_ROW_COUNTS };

// A row-major matrix. A plan is built for `rows` rows, of which a run may use fewer.
typedef struct {
  int64_t offset;  // in bytes
  int32_t buffer;  // RC_ABSENT for an optional tensor that is left out
  int32_t type;
  int32_t rows, cols;
  int32_t stride;  // elements from one row to the next
  int32_t count;   // unless 0, the run uses as many rows as this int32 of buffer RC_ROW_COUNTS says
} rc_tensor;

enum rc_activation { RC_IDENTITY, RC_GELU, RC_GELU_TANH, RC_QUICK_GELU, RC_SILU, RC_RELU };

// out = activation(x weight^T + bias) * gate + residual. The weight comes from `pack`; the other three are optional.
typedef struct {
  rc_tensor x, weight, bias, gate, residual, out;
  int32_t activation;
} rc_linear;

// out = a b^T, in float32, for two tensors that are both computed at run time.
typedef struct {
  rc_tensor a, b, out;
} rc_dot;

enum rc_norm_kind { RC_LAYER_NORM, RC_RMS_NORM, RC_UNIT_LENGTH };

// Normalises each row, then applies the optional gain and bias.
typedef struct {
  rc_tensor x, gain, bias, out;
  int32_t kind;
  float epsilon;
} rc_norm;

// Scaled dot-product attention over ragged sequences. Keys and values may have fewer heads than queries.
//
// A row of `sequences` is (first query, queries, first key, keys). With `key_rows`, a sequence's keys are a range of
// that list, which names rows of k and v: so beams share a prompt without copies, and padding is simply not listed.
// When causal, the queries are the sequence's last tokens. A query that sees no key gets zeros.
typedef struct {
  rc_tensor q, k, v, sequences, key_rows, out;
  int32_t head_size;
  bool causal;
  int32_t precision;  // the narrowest type that products may use
} rc_attention;

// Rotates each head of x in place, pairing its two halves. A row of `angles` is one head wide: cosines, then sines.
typedef struct {
  rc_tensor x, angles;
} rc_rotary;

// out[i] = table[rows[i]]
typedef struct {
  rc_tensor table, rows, out;
} rc_gather;

// table[rows[i]] = x[i]
typedef struct {
  rc_tensor x, rows, table;
} rc_scatter;

enum rc_operator { RC_ADD, RC_MULTIPLY, RC_ADD_RELU };

// out = a + b, a * b or max(a + b, 0). The rows of b repeat if it has fewer.
typedef struct {
  rc_tensor a, b, out;
  int32_t kind;
} rc_elementwise;

// Each row's values.cols largest values, best first; the lower index wins a tie. NaN is never chosen, and a place
// left empty has index -1. With `asked`, answers[i] is also set to the value in column asked[i] of row i.
typedef struct {
  rc_tensor x, asked, values, indices, answers;
  bool log_softmax;
} rc_top_k;

enum rc_filter { RC_BILINEAR, RC_BICUBIC, RC_LANCZOS };

// Resamples rows of 8-bit RGB pixels with antialiasing, in Pillow's arithmetic.
typedef struct {
  rc_tensor pixels, out;
  int32_t filter;
} rc_resize;

// Cuts 8-bit RGB pixels into squares, one to a row in (y, x, channel) order, as value * scale + shift.
typedef struct {
  rc_tensor pixels, out;
  int32_t size;
  float scale[3], shift[3];
} rc_patches;

// out[i][j] is the intersection over union of boxes a[i] and b[j], and 0 if they share no area.
typedef struct {
  rc_tensor a, b, out;
} rc_iou;

// Non-maximum suppression within each group, a (first box, boxes) row of `groups`. A box suppresses later ones of its
// class (optional) whose IoU with it is over the threshold; the lower index wins a tie; a non-finite box or score is
// dropped. A group's row of `kept` lists indices into `boxes`, best first, then -1.
typedef struct {
  rc_tensor boxes, scores, classes, groups, kept;
  float threshold;
} rc_nms;

enum { RC_ROI_REACH = 1 << 24 };

// torchvision's RoIAlign, channels last. `features` has a row for each cell of each image, and `images` (optional)
// names each box's. `out`, of the same type, has a row for each bin of each box: the mean of samples x samples bilinear
// samples, or with 0 of as many along each side as the bin is long in cells, rounded up. A sample over a cell off the
// map is 0. So is every bin of a box with a corner that is not finite, or beyond RC_ROI_REACH cells.
typedef struct {
  rc_tensor features, boxes, images, out;
  int32_t height, width, out_height, out_width, samples;
  float scale;   // cells per unit of the boxes
  bool aligned;  // moves boxes back by half a cell, and lets them be smaller than one
} rc_roi_align;

// A square of size x size cells, `dilation` apart, that moves by `stride` over maps with `padding` around them. A map
// has a row of channels for each cell, and a tensor holds any number of whole maps.
typedef struct {
  int32_t height, width, out_height, out_width, size, stride, padding, dilation;
} rc_window;

// out = each window times the filters + bias + residual, and with `rectify` no less than 0. Padding is zeros, and the
// bias and residual are optional. With one group the weight comes from `pack`, with its inputs in (y, x, channel)
// order. With more it is float32, with a row for each (group, y, x, channel) and a column for each of a group's
// outputs.
typedef struct {
  rc_tensor x, weight, bias, residual, out;
  rc_window window;
  int32_t groups;
  bool rectify;
} rc_convolution;

// The largest or the mean of the cells of each window that are on the map, and 0 if none is.
typedef struct {
  rc_tensor x, out;
  rc_window window;
  bool mean;
} rc_pool;

// The softmax of each row of x times a positive scale, in float32.
typedef struct {
  rc_tensor x, out;
  float scale;
} rc_softmax;

// Faster R-CNN's anchors and box decoding. The anchors are `boxes` again and again, on a grid that is `across` cells of
// `step` wide. out[i] is anchor picks[i], moved and grown (to at most 1000 / 16 times) by that row of the optional
// `deltas`, and then clipped to the image. Both corners of a box are pixels inside it, so its width is x2 - x1 + 1. A
// pick of -1 gives infinities, which other ops drop.
typedef struct {
  rc_tensor boxes, deltas, picks, out;
  int32_t across;
  float step, width, height;
} rc_place_boxes;

#define RC_OPS(X) \
  X(linear)       \
  X(dot)          \
  X(norm)         \
  X(attention)    \
  X(rotary)       \
  X(gather)       \
  X(scatter)      \
  X(elementwise)  \
  X(top_k)        \
  X(resize)       \
  X(patches)      \
  X(iou)          \
  X(nms)          \
  X(roi_align)    \
  X(convolution)  \
  X(pool)         \
  X(softmax)      \
  X(place_boxes)

#define RC_CODE(op) rc_code_##op,
enum rc_code { RC_OPS(RC_CODE) RC_OP_COUNT };
#undef RC_CODE

// One op of a plan.
typedef struct {
  int32_t code;
  int32_t rung;  // which of the op's kernels runs, by its number in rc_backend::rung_name
  union {
#define RC_MEMBER(op) rc_##op op;
    RC_OPS(RC_MEMBER)
#undef RC_MEMBER
  } op;
} rc_step;

typedef struct rc_device rc_device;

typedef struct {
  const char* name;     // such as "avx512 vnni bf16"
  uint32_t precisions;  // bit 1 << type is set for each type that the device multiplies quickly
} rc_traits;

// NULL, or a message that is valid until the device's next call.
typedef const char* rc_error;

// A device takes one call at a time, from any thread.
typedef struct {
  rc_error (*open)(int32_t threads, rc_device** device, rc_traits* traits);
  void (*close)(rc_device* device);

  rc_error (*allocate)(rc_device* device, size_t bytes, void** memory);
  void (*release)(rc_device* device, void* memory, size_t bytes);
  rc_error (*copy)(rc_device* device, void* to, const void* from, size_t bytes);  // either side may be the host

  // Lays out a dense host matrix for rc_linear, in the device's own format for the precision.
  rc_error (*packed_bytes)(rc_device* device, int32_t precision, int32_t rows, int32_t cols, size_t* bytes);
  rc_error (*pack)(rc_device* device, int32_t precision, int32_t rows, int32_t cols, int32_t type, const void* matrix,
                   void* packed);

  // Runs a plan to its end. Unless `seconds` is NULL, it gets each step's time.
  rc_error (*run)(rc_device* device, const rc_step* steps, size_t count, const uintptr_t* buffers, double* seconds);

  // The name of an op's rung, or NULL past the last. Rung 0 is "tuned", and runs whatever step another one declines.
  const char* (*rung_name)(rc_device* device, int32_t code, int32_t rung);
  int64_t (*declined)(rc_device* device, int32_t code);  // how many of an op's steps have been declined so far
} rc_backend;

const rc_backend* rc_cpu_backend(void);

#ifdef __cplusplus
}
#endif
#endif
