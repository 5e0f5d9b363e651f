package optable

import (
	"cmp"
	"math"
	"slices"

	"regioncap/cgo"
)

type norm struct {
	Rows   int    `word:"rows"`
	Cols   int    `word:"cols"`
	Kind   string `word:"kind" of:"layer, rms, unit"`
	Gain   bool   `word:"gain"`
	Bias   bool   `word:"bias"`
	Narrow bool   `word:"narrow"` // the input is in the activations' type, not float32
}

func (s *norm) build(t *trial) {
	const epsilon = 0.01 // large enough to show if it is misplaced
	kind := map[string]cgo.NormKind{"layer": cgo.LayerNorm, "rms": cgo.RMSNorm, "unit": cgo.UnitLength}[s.Kind]
	elements := cgo.Float32
	if s.Narrow {
		elements = t.activations
	}
	x := t.input("x", elements, s.Rows, s.Cols, t.uniform(1, 2))
	gain, bias := t.vector(s.Gain, "gain", s.Cols), t.vector(s.Bias, "bias", s.Cols)
	out := t.output("out", t.activations, s.Rows, s.Cols, noise[cgo.Float32], func(row int, values, _ []float64) {
		var mean float64
		for _, value := range x.row(row) {
			mean += value / float64(s.Cols)
		}
		for col, value := range x.row(row) {
			if values[col] = value; kind == cgo.LayerNorm {
				values[col] -= mean
			}
		}
		divisor := math.Sqrt(product(values, values)/float64(s.Cols) + epsilon)
		if kind == cgo.UnitLength {
			divisor = math.Sqrt(product(values, values)) + epsilon
		}
		for col := range values {
			values[col] = values[col]/divisor*gain.at(0, col, 1) + bias.at(0, col, 0)
		}
	})
	vary(x, out)
	setOp(t, func() cgo.Norm {
		return cgo.Norm{X: x.tensor, Gain: gain.inPlan(), Bias: bias.inPlan(), Out: out.tensor, Kind: kind, Epsilon: epsilon}
	})
}

type rotary struct {
	Rows  int `word:"rows"`
	Heads int `word:"heads"`
	Size  int `word:"size" min:"2" max:"128"` // of a head; an odd one is rounded down
}

func (s *rotary) build(t *trial) {
	half := s.Size / 2
	x := t.input("x", t.activations, s.Rows, s.Heads*2*half, t.normal(1))
	angles := t.input("angles", cgo.Float32, s.Rows, 2*half, func(_ int, values []float64) {
		for i := range half {
			values[half+i], values[i] = math.Sincos(2 * math.Pi * t.random.Float64())
		}
	})
	x.expect = &expect{noise[cgo.Float32], func(row int, values, _ []float64) {
		for head := 0; head < x.cols; head += 2 * half {
			for i := range half {
				turned := complex(x.row(row)[head+i], x.row(row)[head+half+i]) * complex(angles.row(row)[i], angles.row(row)[half+i])
				values[head+i], values[head+half+i] = real(turned), imag(turned)
			}
		}
	}}
	vary(x, angles)
	setOp(t, func() cgo.Rotary { return cgo.Rotary{X: x.tensor, Angles: angles.tensor} })
}

type gather struct {
	Table  int    `word:"table"` // rows
	Rows   int    `word:"rows"`
	Cols   int    `word:"cols"`
	Stored string `word:"stored" of:"float32, bfloat16, float16"` // the table is a weight of this type
}

func (s *gather) build(t *trial) {
	from, to := t.activations, t.activations
	if s.Stored != "" {
		from = map[string]cgo.Type{"float32": cgo.Float32, "bfloat16": cgo.BFloat16, "float16": cgo.Float16}[s.Stored]
		to = cgo.Float32
	}
	table := t.input("table", from, s.Table, s.Cols, t.normal(1))
	rows := t.input("rows", cgo.Int32, s.Rows, 1, t.below(s.Table))
	out := t.output("out", to, s.Rows, s.Cols, 0, func(row int, values, _ []float64) {
		copy(values, table.row(int(rows.row(row)[0])))
	})
	t.untouched = max(s.Table-s.Rows, 0) * s.Cols * from.Size()
	vary(table, rows, out)
	setOp(t, func() cgo.Gather { return cgo.Gather{Table: table.tensor, Rows: rows.tensor, Out: out.tensor} })
}

type scatter struct {
	Table int  `word:"table"` // rows; it grows to hold the others
	Rows  int  `word:"rows"`
	Cols  int  `word:"cols"`
	Widen bool `word:"widen"` // the table is float32
}

func (s *scatter) build(t *trial) {
	elements := t.activations
	if s.Widen {
		elements = cgo.Float32
	}
	places := t.random.Perm(max(s.Table, s.Rows))
	sources := make([]int, len(places))
	for row, place := range places {
		sources[place] = row
	}
	x := t.input("x", t.activations, s.Rows, s.Cols, t.normal(1))
	rows := t.input("rows", cgo.Int32, s.Rows, 1, func(row int, values []float64) { values[0] = float64(places[row]) })
	table := t.input("table", elements, len(places), s.Cols, t.normal(1))
	table.expect = &expect{0, func(row int, values, _ []float64) {
		if copy(values, table.row(row)); sources[row] < s.Rows {
			copy(values, x.row(sources[row]))
		}
	}}
	t.untouched = (2*table.rows - s.Rows) * s.Cols * elements.Size()
	vary(x, rows, table)
	setOp(t, func() cgo.Scatter { return cgo.Scatter{X: x.tensor, Rows: rows.tensor, Table: table.tensor} })
}

type elementwise struct {
	Rows     int  `word:"rows"`
	Cols     int  `word:"cols"`
	Period   int  `word:"period"` // rows of the second operand, if it has fewer
	Multiply bool `word:"multiply"`
	Rectify  bool `word:"rectify"` // the sum
}

func (s *elementwise) build(t *trial) {
	kind, apply := cgo.Add, func(a, b float64) float64 { return a + b }
	if s.Multiply {
		kind, apply = cgo.Multiply, func(a, b float64) float64 { return a * b }
	} else if s.Rectify {
		kind, apply = cgo.AddReLU, func(a, b float64) float64 { return max(a+b, 0) }
	}
	a := t.input("a", t.activations, s.Rows, s.Cols, t.normal(1))
	b := t.input("b", cgo.Float32, cmp.Or(s.Period, s.Rows), s.Cols, t.normal(1))
	out := t.output("out", t.activations, s.Rows, s.Cols, noise[cgo.Float32], func(row int, values, _ []float64) {
		for col := range values {
			values[col] = apply(a.row(row)[col], b.row(row % b.rows)[col])
		}
	})
	vary(a, b, out)
	setOp(t, func() cgo.Elementwise { return cgo.Elementwise{A: a.tensor, B: b.tensor, Out: out.tensor, Kind: kind} })
}

type softmax struct {
	Rows int `word:"rows"`
	Cols int `word:"cols"`
}

func (s *softmax) build(t *trial) {
	const scale = 0.5
	x := t.input("x", cgo.Float32, s.Rows, s.Cols, t.uniform(300, 10)) // too large for a plain exponential
	out := t.output("out", cgo.Float32, s.Rows, s.Cols, noise[cgo.Float32], func(row int, values, scales []float64) {
		var total float64
		for _, value := range x.row(row) {
			total += math.Exp(scale * value)
		}
		for col, value := range x.row(row) {
			values[col] = math.Exp(scale*value) / total
		}
		copy(scales, values)
	})
	vary(x, out)
	setOp(t, func() cgo.Softmax { return cgo.Softmax{X: x.tensor, Out: out.tensor, Scale: scale} })
}

type topK struct {
	Rows    int  `word:"rows"`
	Cols    int  `word:"cols"`
	K       int  `word:"k"`
	Softmax bool `word:"softmax"`
	Asked   bool `word:"asked"`
	Ties    bool `word:"ties"`
	Broken  bool `word:"broken"` // a third of the values are NaN; there is then no softmax, and nothing is asked
}

func (s *topK) build(t *trial) {
	softmax := s.Softmax && !s.Broken
	x := t.input("x", cgo.Float32, s.Rows, s.Cols, each(func() float64 {
		switch value := 3 * t.random.NormFloat64(); {
		case s.Broken && t.random.IntN(3) == 0:
			return math.NaN()
		case s.Ties:
			return math.Round(value)
		default:
			return value
		}
	}))
	// final is a row's value in a column, and minus infinity in none.
	final := func(row int) func(col int) float64 {
		var sum float64
		for _, value := range x.row(row) {
			sum += math.Exp(value)
		}
		return func(col int) float64 {
			if col < 0 {
				return math.Inf(-1)
			} else if softmax {
				return x.row(row)[col] - math.Log(sum)
			}
			return x.row(row)[col]
		}
	}
	best := func(row int) []int {
		ranking := rank(x.row(row), func(col int) bool { return !math.IsNaN(x.row(row)[col]) })
		return append(ranking, slices.Repeat([]int{-1}, s.K)...)[:s.K]
	}
	values := t.output("values", cgo.Float32, s.Rows, s.K, noise[cgo.Float32], func(row int, values, _ []float64) {
		value := final(row)
		for i, col := range best(row) {
			values[i] = value(col)
		}
	})
	indices := t.output("indices", cgo.Int32, s.Rows, s.K, 0, func(row int, values, _ []float64) {
		for i, col := range best(row) {
			values[i] = float64(col)
		}
	})
	var asked, answers *operand
	if s.Asked && !s.Broken {
		asked = t.input("asked", cgo.Int32, s.Rows, 1, t.below(s.Cols))
		answers = t.output("answers", cgo.Float32, s.Rows, 1, noise[cgo.Float32], func(row int, values, _ []float64) {
			values[0] = final(row)(int(asked.row(row)[0]))
		})
	}
	vary(x, asked, values, indices, answers)
	setOp(t, func() cgo.TopK {
		return cgo.TopK{
			X: x.tensor, Asked: asked.inPlan(), Values: values.tensor, Indices: indices.tensor, Answers: answers.inPlan(),
			LogSoftmax: softmax,
		}
	})
}

// rank lists the indices of the eligible scores, best first. The lower index wins a tie.
func rank(scores []float64, eligible func(index int) bool) (indices []int) {
	for i := range scores {
		if eligible(i) {
			indices = append(indices, i)
		}
	}
	slices.SortFunc(indices, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return indices
}
