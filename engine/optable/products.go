package optable

import (
	"math"

	"regioncap/cgo"
)

type linear struct {
	Rows       int    `word:"rows" min:"0"`
	Inputs     int    `word:"inputs"`
	Outputs    int    `word:"outputs"`
	Activation string `word:"activation" of:"none, gelu, gelu_tanh, quick_gelu, silu, relu"`
	Bias       bool   `word:"bias"`
	Gate       bool   `word:"gate"`
	Residual   bool   `word:"residual"` // in float32, like the result
	Delicate   bool   `word:"delicate"` // never in int8
}

var activations = map[string]struct {
	code  cgo.Activation
	share func(x float64) float64 // of x that passes
}{
	"none":       {cgo.Identity, func(float64) float64 { return 1 }},
	"gelu":       {cgo.GELU, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }},
	"gelu_tanh":  {cgo.GELUTanh, func(x float64) float64 { return (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2 }},
	"quick_gelu": {cgo.QuickGELU, func(x float64) float64 { return 1 / (1 + math.Exp(-1.702*x)) }},
	"silu":       {cgo.SiLU, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
	"relu":       {cgo.ReLU, func(x float64) float64 { return max(math.Copysign(1, x), 0) }},
}

func (s *linear) build(t *trial) {
	t.operations, t.precision = 2*float64(s.Rows)*float64(s.Inputs)*float64(s.Outputs), t.products
	if s.Delicate {
		t.precision = t.delicate
	}
	result, activation := t.activations, activations[s.Activation]
	if s.Residual {
		result = cgo.Float32
	}
	t.weight = &operand{elements: cgo.Float32, rows: s.Outputs, cols: s.Inputs, fill: t.normal(1 / math.Sqrt(float64(s.Inputs)))}
	x := t.input("x", t.activations, s.Rows, s.Inputs, t.normal(1))
	bias := t.vector(s.Bias, "bias", s.Outputs)
	gate := t.optional(s.Gate, "gate", t.activations, s.Rows, s.Outputs, t.uniform(0, 1))
	residual := t.optional(s.Residual, "residual", result, s.Rows, s.Outputs, t.normal(1))
	out := t.output("out", result, s.Rows, s.Outputs, noise[t.precision], func(row int, values, _ []float64) {
		for col := range values {
			y := product(x.row(row), t.weight.row(col)) + bias.at(0, col, 0)
			values[col] = y*activation.share(y)*gate.at(row, col, 1) + residual.at(row, col, 0)
		}
	})
	vary(x, gate, residual, out)
	setOp(t, func() cgo.Linear {
		return cgo.Linear{
			X: x.tensor, Weight: t.weight.tensor, Bias: bias.inPlan(), Gate: gate.inPlan(), Residual: residual.inPlan(),
			Out: out.tensor, Activation: activation.code,
		}
	})
}

type dot struct {
	Rows  int `word:"rows"`
	Depth int `word:"depth"`
	Cols  int `word:"cols"`
}

func (s *dot) build(t *trial) {
	t.operations, t.precision = 2*float64(s.Rows)*float64(s.Depth)*float64(s.Cols), cgo.Float32
	a := t.input("a", cgo.Float32, s.Rows, s.Depth, t.normal(1))
	b := t.input("b", cgo.Float32, s.Cols, s.Depth, t.normal(1/math.Sqrt(float64(s.Depth))))
	out := t.output("out", cgo.Float32, s.Rows, s.Cols, noise[cgo.Float32], func(row int, values, _ []float64) {
		for col := range values {
			values[col] = product(a.row(row), b.row(col))
		}
	})
	vary(a, out)
	setOp(t, func() cgo.Dot { return cgo.Dot{A: a.tensor, B: b.tensor, Out: out.tensor} })
}

func product(a, b []float64) (sum float64) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}
