package cgo

// #cgo CPPFLAGS: -I${SRCDIR}/../kernels
// #include "ops.h"
import "C"

import (
	"reflect"
	"slices"
	"unsafe"
)

// The types in this file mirror kernels/ops.h, which says what each op computes.

// Type is the type of a tensor's elements.
type Type int32

// The element types.
const (
	Float32  Type = C.RC_FLOAT32
	BFloat16 Type = C.RC_BFLOAT16
	Float16  Type = C.RC_FLOAT16
	Int8     Type = C.RC_INT8
	Uint8    Type = C.RC_UINT8
	Int32    Type = C.RC_INT32
)

var types = [...]struct {
	name string
	size int
}{
	Float32: {"float32", 4}, BFloat16: {"bfloat16", 2}, Float16: {"float16", 2},
	Int8: {"int8", 1}, Uint8: {"uint8", 1}, Int32: {"int32", 4},
}

func (t Type) String() string { return types[t].name }

// Size is the number of bytes in an element.
func (t Type) Size() int { return types[t].size }

// The reserved indices of a plan's buffers.
const (
	Absent    = C.RC_ABSENT
	RowCounts = C.RC_ROW_COUNTS
)

// Tensor is an rc_tensor. Its zero value is an optional tensor that is left out.
type Tensor struct {
	Offset             int64
	Buffer             int32
	Type               Type
	Rows, Cols, Stride int32
	Count              int32
}

// Activation is the function that Linear applies.
type Activation int32

// The activations.
const (
	Identity  Activation = C.RC_IDENTITY
	GELU      Activation = C.RC_GELU
	GELUTanh  Activation = C.RC_GELU_TANH
	QuickGELU Activation = C.RC_QUICK_GELU
	SiLU      Activation = C.RC_SILU
	ReLU      Activation = C.RC_RELU
)

// NormKind is the way that Norm scales a row.
type NormKind int32

// The kinds of norm.
const (
	LayerNorm  NormKind = C.RC_LAYER_NORM
	RMSNorm    NormKind = C.RC_RMS_NORM
	UnitLength NormKind = C.RC_UNIT_LENGTH
)

// Operator is the arithmetic of Elementwise.
type Operator int32

// The operators.
const (
	Add      Operator = C.RC_ADD
	Multiply Operator = C.RC_MULTIPLY
	AddReLU  Operator = C.RC_ADD_RELU
)

// Filter is the way that Resize weighs pixels.
type Filter int32

// The filters.
const (
	Bilinear Filter = C.RC_BILINEAR
	Bicubic  Filter = C.RC_BICUBIC
	Lanczos  Filter = C.RC_LANCZOS
)

// Window is an rc_window.
type Window struct{ Height, Width, OutHeight, OutWidth, Size, Stride, Padding, Dilation int32 }

// The ops.
type (
	// Linear is an rc_linear.
	Linear struct {
		X, Weight, Bias, Gate, Residual, Out Tensor
		Activation                           Activation
	}
	// Dot is an rc_dot.
	Dot struct{ A, B, Out Tensor }
	// Norm is an rc_norm.
	Norm struct {
		X, Gain, Bias, Out Tensor
		Kind               NormKind
		Epsilon            float32
	}
	// Attention is an rc_attention.
	Attention struct {
		Q, K, V, Sequences, KeyRows, Out Tensor
		HeadSize                         int32
		Causal                           bool
		Precision                        Type
	}
	// Rotary is an rc_rotary.
	Rotary struct{ X, Angles Tensor }
	// Gather is an rc_gather.
	Gather struct{ Table, Rows, Out Tensor }
	// Scatter is an rc_scatter.
	Scatter struct{ X, Rows, Table Tensor }
	// Elementwise is an rc_elementwise.
	Elementwise struct {
		A, B, Out Tensor
		Kind      Operator
	}
	// TopK is an rc_top_k.
	TopK struct {
		X, Asked, Values, Indices, Answers Tensor
		LogSoftmax                         bool
	}
	// Resize is an rc_resize.
	Resize struct {
		Pixels, Out Tensor
		Filter      Filter
	}
	// Patches is an rc_patches.
	Patches struct {
		Pixels, Out  Tensor
		Size         int32
		Scale, Shift [3]float32
	}
	// IoU is an rc_iou.
	IoU struct{ A, B, Out Tensor }
	// NMS is an rc_nms.
	NMS struct {
		Boxes, Scores, Classes, Groups, Kept Tensor
		Threshold                            float32
	}
	// RoIAlign is an rc_roi_align.
	RoIAlign struct {
		Features, Boxes, Images, Out                Tensor
		Height, Width, OutHeight, OutWidth, Samples int32
		Scale                                       float32
		Aligned                                     bool
	}
	// Convolution is an rc_convolution.
	Convolution struct {
		X, Weight, Bias, Residual, Out Tensor
		Window                         Window
		Groups                         int32
		Rectify                        bool
	}
	// Pool is an rc_pool.
	Pool struct {
		X, Out Tensor
		Window Window
		Mean   bool
	}
	// Softmax is an rc_softmax.
	Softmax struct {
		X, Out Tensor
		Scale  float32
	}
	// PlaceBoxes is an rc_place_boxes.
	PlaceBoxes struct {
		Boxes, Deltas, Picks, Out Tensor
		Across                    int32
		Step, Width, Height       float32
	}
)

type opInfo struct {
	code   C.int32_t
	name   string
	mirror reflect.Type
}

var ops = map[reflect.Type]opInfo{
	reflect.TypeFor[Linear]():      {C.rc_code_linear, "linear", reflect.TypeFor[C.rc_linear]()},
	reflect.TypeFor[Dot]():         {C.rc_code_dot, "dot", reflect.TypeFor[C.rc_dot]()},
	reflect.TypeFor[Norm]():        {C.rc_code_norm, "norm", reflect.TypeFor[C.rc_norm]()},
	reflect.TypeFor[Attention]():   {C.rc_code_attention, "attention", reflect.TypeFor[C.rc_attention]()},
	reflect.TypeFor[Rotary]():      {C.rc_code_rotary, "rotary", reflect.TypeFor[C.rc_rotary]()},
	reflect.TypeFor[Gather]():      {C.rc_code_gather, "gather", reflect.TypeFor[C.rc_gather]()},
	reflect.TypeFor[Scatter]():     {C.rc_code_scatter, "scatter", reflect.TypeFor[C.rc_scatter]()},
	reflect.TypeFor[Elementwise](): {C.rc_code_elementwise, "elementwise", reflect.TypeFor[C.rc_elementwise]()},
	reflect.TypeFor[TopK]():        {C.rc_code_top_k, "top_k", reflect.TypeFor[C.rc_top_k]()},
	reflect.TypeFor[Resize]():      {C.rc_code_resize, "resize", reflect.TypeFor[C.rc_resize]()},
	reflect.TypeFor[Patches]():     {C.rc_code_patches, "patches", reflect.TypeFor[C.rc_patches]()},
	reflect.TypeFor[IoU]():         {C.rc_code_iou, "iou", reflect.TypeFor[C.rc_iou]()},
	reflect.TypeFor[NMS]():         {C.rc_code_nms, "nms", reflect.TypeFor[C.rc_nms]()},
	reflect.TypeFor[RoIAlign]():    {C.rc_code_roi_align, "roi_align", reflect.TypeFor[C.rc_roi_align]()},
	reflect.TypeFor[Convolution](): {C.rc_code_convolution, "convolution", reflect.TypeFor[C.rc_convolution]()},
	reflect.TypeFor[Pool]():        {C.rc_code_pool, "pool", reflect.TypeFor[C.rc_pool]()},
	reflect.TypeFor[Softmax]():     {C.rc_code_softmax, "softmax", reflect.TypeFor[C.rc_softmax]()},
	reflect.TypeFor[PlaceBoxes]():  {C.rc_code_place_boxes, "place_boxes", reflect.TypeFor[C.rc_place_boxes]()},
}

// Op is any of the ops.
type Op interface {
	Linear | Dot | Norm | Attention | Rotary | Gather | Scatter | Elementwise | TopK | Resize | Patches |
		IoU | NMS | RoIAlign | Convolution | Pool | Softmax | PlaceBoxes
}

// Name returns the op's name in ops.h.
func Name[O Op]() string { return ops[reflect.TypeFor[O]()].name }

// Names lists the ops in the order of ops.h.
func Names() []string {
	names := make([]string, C.RC_OP_COUNT)
	for _, op := range ops {
		names[op.code] = op.name
	}
	return names
}

func codeOf(name string) C.int32_t { return C.int32_t(slices.Index(Names(), name)) }

// Step is an op as a back end reads it.
type Step struct{ c C.rc_step }

// NewStep encodes an op, for the kernel with the given index in Backend.Rungs.
func NewStep[O Op](op O, rung int) Step {
	step := Step{C.rc_step{code: ops[reflect.TypeFor[O]()].code, rung: C.int32_t(rung)}}
	*(*O)(unsafe.Pointer(&step.c.op)) = op
	return step
}
