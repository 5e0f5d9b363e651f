package engine

import "regioncap/cgo"

// The methods here record the ops that networks are made of. kernels/ops.h defines each exactly.

// Activation is a function that Linear can apply.
type Activation = cgo.Activation

// The activations.
const (
	GELU      = cgo.GELU
	GELUTanh  = cgo.GELUTanh
	QuickGELU = cgo.QuickGELU
	SiLU      = cgo.SiLU
	ReLU      = cgo.ReLU
)

// Then is what follows a matrix product, in this order, at no cost in memory traffic.
type Then struct {
	Activate Activation
	Multiply Tensor
	Add      Tensor // the result then has its type
	// Full keeps the result in float32, as the residual stream and outputs need.
	Full bool
}

// Linear returns x weightᵀ + bias, followed by then. The bias may be nil.
func (p *Plan) Linear(x Tensor, weight, bias *Weight, then Then) Tensor {
	w, b := p.Weight(weight), p.Weight(bias)
	elements := p.device.activationType()
	if then.Full {
		elements = cgo.Float32
	} else if then.Add.present() {
		elements = then.Add.Type
	}
	out := p.rowsLike(x, elements, w.Rows)
	p.check(weight.kind == matrix && x.real() && x.Cols == w.Cols, "linear: %v does not fit the weight, %v", x, w)
	p.check(bias == nil || b.is(cgo.Float32, w.Rows), "linear: the bias, %v, does not fit the weight, %v", b, w)
	for _, t := range []Tensor{then.Multiply, then.Add} {
		p.check(!t.present() || t.real() && t.Cols == out.Cols && t.Rows >= out.Rows, "linear: %v does not fit %v", t, out)
	}
	record(p, cgo.Linear{
		X: p.use(x), Weight: p.use(w), Bias: p.use(b), Activation: then.Activate,
		Gate: p.use(then.Multiply), Residual: p.use(then.Add), Out: p.use(out),
	}, cost{precision: w.Type.String(), rows: x, operations: 2 * int(w.Rows) * int(w.Cols)})
	return out
}

// Dot returns a bᵀ for two float32 tensors. Every run must fill b.
func (p *Plan) Dot(a, b Tensor) Tensor {
	p.check(a.is(cgo.Float32, b.Cols) && b.Type == cgo.Float32, "dot: %v does not fit %v", a, b)
	out := p.rowsLike(a, cgo.Float32, b.Rows)
	record(p, cgo.Dot{A: p.use(a), B: p.use(b), Out: p.use(out)},
		cost{precision: cgo.Float32.String(), rows: a, operations: 2 * int(b.Rows) * int(b.Cols)})
	return out
}

// NormKind is a way to normalise rows.
type NormKind = cgo.NormKind

// The kinds of norm.
const (
	LayerNorm  = cgo.LayerNorm
	RMSNorm    = cgo.RMSNorm
	UnitLength = cgo.UnitLength
)

// Norm describes a normalisation. The gain and the bias may be nil.
type Norm struct {
	Kind       NormKind
	Epsilon    float32
	Gain, Bias *Weight
	Full       bool // as in Then
}

// Norm normalises each row of x.
func (p *Plan) Norm(x Tensor, n Norm) Tensor {
	gain, bias := p.Weight(n.Gain), p.Weight(n.Bias)
	p.check(x.real(), "norm: %v is not real", x)
	for _, t := range []Tensor{gain, bias} {
		p.check(!t.present() || t.is(cgo.Float32, x.Cols), "norm: the weight %v does not fit %v", t, x)
	}
	elements := p.device.activationType()
	if n.Full {
		elements = cgo.Float32
	}
	out := p.rowsLike(x, elements, x.Cols)
	record(p, cgo.Norm{
		X: p.use(x), Gain: p.use(gain), Bias: p.use(bias), Out: p.use(out), Kind: n.Kind, Epsilon: n.Epsilon,
	}, cost{})
	return out
}

// MaxHeadSize is the widest attention head.
const MaxHeadSize = 128

// Span is a row of Mask.Sequences, which is an input of SpanSize columns.
type Span struct{ FirstQuery, Queries, FirstKey, Keys int }

// SpanSize is the number of fields in a Span.
const SpanSize = 4

// AppendTo adds the span to an input's data.
func (s Span) AppendTo(data []int32) []int32 {
	return append(data, int32(s.FirstQuery), int32(s.Queries), int32(s.FirstKey), int32(s.Keys))
}

// Mask says which keys each query sees.
type Mask struct {
	// Sequences has a Span for each sequence.
	Sequences Tensor
	// KeyRows, if present, lists rows of the keys and values, and a Span's keys are a range of this list.
	KeyRows Tensor
	// Causal makes the queries their sequence's last tokens, each blind to those after it.
	Causal bool
	// Delicate keeps the products out of int8.
	Delicate bool
}

// Attention returns each query's weighted mean of the values that it sees.
func (p *Plan) Attention(q, k, v Tensor, headSize int, mask Mask) Tensor {
	size := int32(headSize)
	p.check(q.real() && k.real() && v.real() && k.pairs(v) && k.Cols == v.Cols && q.Cols%k.Cols == 0,
		"attention: queries %v, keys %v and values %v do not fit", q, k, v)
	p.check(size > 0 && size <= MaxHeadSize && k.Cols%size == 0, "attention: %v has no heads of %d", k, size)
	p.check(mask.Sequences.is(cgo.Int32, SpanSize) && (!mask.KeyRows.present() || mask.KeyRows.is(cgo.Int32, 1)),
		"attention: the mask has sequences %v and key rows %v", mask.Sequences, mask.KeyRows)
	out := p.rowsLike(q, p.device.activationType(), q.Cols)
	// Decoders put most of their weight on one token, which leaves int8 too few levels for the others.
	precision := p.device.productType(mask.Causal || mask.Delicate)
	var c cost
	if !mask.Causal && !mask.KeyRows.present() && mask.Sequences.Rows == 1 {
		c = cost{precision: precision.String(), rows: q, operations: 4 * int(k.Rows) * int(q.Cols)}
	}
	record(p, cgo.Attention{
		Q: p.use(q), K: p.use(k), V: p.use(v), Sequences: p.use(mask.Sequences), KeyRows: p.use(mask.KeyRows),
		Out: p.use(out), HeadSize: size, Causal: mask.Causal, Precision: precision,
	}, c)
	return out
}

// Rotate applies rotary positions to every head of x, in place. A row of angles is a head's cosines, then its sines.
func (p *Plan) Rotate(x, angles Tensor) {
	p.check(x.writable() && angles.real() && angles.Rows >= x.Rows && angles.Cols%2 == 0 && x.Cols%angles.Cols == 0,
		"rotary: the angles, %v, do not fit %v", angles, x)
	record(p, cgo.Rotary{X: p.use(x), Angles: p.use(angles)}, cost{})
}

// Gather returns the listed rows of table. Those of a weight come in float32.
func (p *Plan) Gather(table, rows Tensor) Tensor {
	p.check(table.real() && rows.is(cgo.Int32, 1), "gather: cannot take rows %v of %v", rows, table)
	elements := table.Type
	if p.buffers[table.Buffer].address != 0 {
		elements = cgo.Float32
	}
	out := p.rowsLike(rows, elements, table.Cols)
	record(p, cgo.Gather{Table: p.use(table), Rows: p.use(rows), Out: p.use(out)}, cost{})
	return out
}

// Scatter writes the first rows of x over the listed rows of table, which must all differ.
func (p *Plan) Scatter(table, rows, x Tensor) {
	p.check(table.writable() && x.real() && x.Cols == table.Cols && rows.is(cgo.Int32, 1),
		"scatter: cannot write %v to rows %v of %v", x, rows, table)
	record(p, cgo.Scatter{X: p.use(x), Rows: p.use(rows), Table: p.use(table)}, cost{})
}

// Add returns a + b, where the rows of b repeat if it has fewer.
func (p *Plan) Add(a, b Tensor) Tensor { return p.elementwise(cgo.Add, a, b) }

// Multiply returns a * b element by element, where the rows of b repeat if it has fewer.
func (p *Plan) Multiply(a, b Tensor) Tensor { return p.elementwise(cgo.Multiply, a, b) }

// AddReLU is Add, with no result below 0.
func (p *Plan) AddReLU(a, b Tensor) Tensor { return p.elementwise(cgo.AddReLU, a, b) }

func (p *Plan) elementwise(kind cgo.Operator, a, b Tensor) Tensor {
	p.check(a.writable() && b.real() && a.Cols == b.Cols, "elementwise: %v does not fit %v", a, b)
	out := p.rowsLike(a, a.Type, a.Cols)
	record(p, cgo.Elementwise{A: p.use(a), B: p.use(b), Out: p.use(out), Kind: kind}, cost{})
	return out
}

// Softmax returns the softmax of each row of x times a positive scale.
func (p *Plan) Softmax(x Tensor, scale float32) Tensor {
	p.check(x.is(cgo.Float32, x.Cols) && scale > 0, "softmax: %v is not float32, or the scale %v is not positive", x, scale)
	out := p.rowsLike(x, cgo.Float32, x.Cols)
	record(p, cgo.Softmax{X: p.use(x), Out: p.use(out), Scale: scale}, cost{})
	return out
}

// Ranking is the result of TopK.
type Ranking struct {
	Values, Indices Tensor // [rows, k], best first
	Answers         Tensor // [rows, 1]: the values in the asked columns
}

// TopK finds the k largest values in each row of x, after a log-softmax if that is set. The optional asked names one
// more column for each row to report.
func (p *Plan) TopK(x Tensor, k int, logSoftmax bool, asked Tensor) Ranking {
	p.check(x.is(cgo.Float32, x.Cols), "top-k: %v is not float32", x)
	r := Ranking{Values: p.rowsLike(x, cgo.Float32, int32(k)), Indices: p.rowsLike(x, cgo.Int32, int32(k))}
	if asked.present() {
		p.check(asked.is(cgo.Int32, 1) && asked.Rows >= x.Rows, "top-k: the asked columns, %v, do not fit %v", asked, x)
		r.Answers = p.rowsLike(x, cgo.Float32, 1)
	}
	record(p, cgo.TopK{
		X: p.use(x), Asked: p.use(asked), Values: p.use(r.Values), Indices: p.use(r.Indices), Answers: p.use(r.Answers),
		LogSoftmax: logSoftmax,
	}, cost{})
	return r
}
