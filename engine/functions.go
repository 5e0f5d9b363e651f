package engine

import (
	"cmp"
	"fmt"
	"slices"

	"regioncap/cgo"
	"regioncap/engine/box"
)

// The methods here run one op on slices, for programs that want a kernel without a network. Matrices are row-major.

// IoU returns the intersection over union of each box in a with each in b, a row for each of a. Boxes that share no
// area, flat and inverted ones among them, get 0.
func (d *Device) IoU(a, b []box.Box) ([]float32, error) {
	if len(a) == 0 || len(b) == 0 {
		return nil, nil
	}
	return call[float32](d, "iou", Data{"a": corners(a), "b": corners(b)}, len(a)*len(b), func(p *Plan) Tensor {
		return p.IoU(p.Floats("a", len(a), 4), p.Floats("b", len(b), 4))
	})
}

// NMS returns, best first, the indices of up to limit boxes that no better box of their class overlaps by more than
// threshold. The classes may be nil. The lower index wins a tie, and a box or score that is not finite is dropped.
func (d *Device) NMS(boxes []box.Box, scores []float32, classes []int32, threshold float32, limit int) ([]int32, error) {
	n := len(boxes)
	if len(scores) != n || classes != nil && len(classes) != n {
		return nil, fmt.Errorf("nms: there are %d boxes, %d scores and %d classes", n, len(scores), len(classes))
	}
	if limit = min(limit, n); limit <= 0 {
		return nil, nil
	}
	data := Data{"boxes": corners(boxes), "scores": scores, "groups": []int32{0, int32(n)}}
	kept, err := call[int32](d, "nms", data, limit, func(p *Plan) Tensor {
		return p.NMS(p.Floats("boxes", n, 4), p.Floats("scores", n, 1), optional(p, data, "classes", classes),
			p.Ints("groups", 1, 2), threshold, limit)
	})
	return slices.DeleteFunc(kept, func(index int32) bool { return index < 0 }), err
}

// RoIAlign pools features of [images, height, width, channels] into [boxes, out height, out width, channels].
// The images, which name each box's, may be nil if there is only one.
func (d *Device) RoIAlign(features []float32, channels int, boxes []box.Box, images []int32, pool Pooling) ([]float32, error) {
	if size := pool.Height * pool.Width * channels; size <= 0 || len(features)%size != 0 {
		return nil, fmt.Errorf("roi_align: %d values are not maps of %d by %d by %d", len(features), pool.Height, pool.Width, channels)
	}
	if images != nil && len(images) != len(boxes) {
		return nil, fmt.Errorf("roi_align: there are %d boxes, but images for %d", len(boxes), len(images))
	}
	if err := pool.check(); err != nil || len(boxes) == 0 {
		return nil, err
	}
	data := Data{"features": features, "boxes": corners(boxes)}
	return call[float32](d, "roi_align", data, len(boxes)*pool.OutHeight*pool.OutWidth*channels, func(p *Plan) Tensor {
		return p.RoIAlign(p.Floats("features", len(features)/channels, channels), p.Floats("boxes", len(boxes), 4),
			optional(p, data, "images", images), pool)
	})
}

// Heads describes the operands of Device.Attention.
type Heads struct {
	Size, Count int
	KeyCount    int // of the keys and values, if they have fewer heads than the queries
	// Causal makes the queries their sequence's last tokens, each blind to those after it.
	Causal bool
	// Sequences divides the tokens into a batch: its queries follow one another from the first to the last. By default
	// there is one sequence.
	Sequences []Span
}

// Attention is scaled dot-product attention on [tokens, heads, size], with products in the device's precision.
// A query that sees no key gets zeros.
func (d *Device) Attention(q, k, v []float32, heads Heads) ([]float32, error) {
	keyHeads := cmp.Or(heads.KeyCount, heads.Count)
	if min(heads.Size, heads.Count, keyHeads) <= 0 || heads.Size > MaxHeadSize || heads.Count%keyHeads != 0 {
		return nil, fmt.Errorf("attention: %d heads of %d (up to %d) cannot share %d of keys", heads.Count, heads.Size, MaxHeadSize, keyHeads)
	}
	width, keyWidth := heads.Count*heads.Size, keyHeads*heads.Size
	if len(q)%width != 0 || len(k)%keyWidth != 0 || len(v) != len(k) {
		return nil, fmt.Errorf("attention: %d, %d and %d values are not rows of %d, %d and %[5]d", len(q), len(k), len(v), width, keyWidth)
	}
	queries, keys := len(q)/width, len(k)/keyWidth
	spans, err := heads.spans(queries, keys)
	if err != nil || queries == 0 {
		return nil, err
	}
	return call[float32](d, "attention", Data{"q": q, "k": k, "v": v, "spans": spans}, len(q), func(p *Plan) Tensor {
		out := p.newTensor(cgo.Float32, queries, width)
		record(p, cgo.Attention{
			Q: p.use(p.Floats("q", queries, width)), K: p.use(p.Floats("k", max(keys, 1), keyWidth)),
			V: p.use(p.Floats("v", max(keys, 1), keyWidth)), Sequences: p.use(p.Ints("spans", len(spans)/SpanSize, SpanSize)),
			Out: p.use(out), HeadSize: int32(heads.Size), Causal: heads.Causal, Precision: d.productType(heads.Causal),
		}, cost{})
		return out
	})
}

func (h Heads) spans(queries, keys int) (data []int32, err error) {
	if h.Sequences == nil {
		return Span{Queries: queries, Keys: keys}.AppendTo(nil), nil
	}
	next := 0
	for _, s := range h.Sequences {
		if s.FirstQuery != next || min(s.Queries, s.FirstKey, s.Keys) < 0 || s.Keys > keys-s.FirstKey {
			return nil, fmt.Errorf("attention: the sequence %+v must start at query %d, and lie within %d keys", s, next, keys)
		}
		data, next = s.AppendTo(data), next+s.Queries
	}
	if next != queries {
		return nil, fmt.Errorf("attention: the sequences have %d of the %d queries", next, queries)
	}
	return data, nil
}

// call runs a plan with one result.
func call[T float32 | int32](d *Device, stage string, data Data, size int, op func(*Plan) Tensor) ([]T, error) {
	result := make([]T, size)
	data["result"] = result
	if err := d.Run(Job{Stage: stage, Record: func(p *Plan) { p.Output("result", op(p)) }}, data); err != nil {
		return nil, err
	}
	return result, nil
}

// optional declares and binds a column of values, unless they are nil.
func optional(p *Plan, data Data, name string, values []int32) Tensor {
	if values == nil {
		return Tensor{}
	}
	data[name] = values
	return p.Ints(name, len(values), 1)
}

func corners(boxes []box.Box) []float32 {
	values := make([]float32, 0, 4*len(boxes))
	for _, b := range boxes {
		values = append(values, b.X1, b.Y1, b.X2, b.Y2)
	}
	return values
}
