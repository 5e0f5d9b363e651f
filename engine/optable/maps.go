package optable

import (
	"math"

	"regioncap/cgo"
)

// window holds the words of the ops that slide one over maps.
type window struct {
	Images   int `word:"images" max:"1024"`
	Height   int `word:"height" max:"16384"`
	Width    int `word:"width" max:"16384"`
	Channels int `word:"channels"`
	Size     int `word:"size" max:"64"`
	Stride   int `word:"stride"`
	Padding  int `word:"padding" min:"0" max:"64"`
	Dilation int `word:"dilation" max:"64"`
}

func newWindow() window {
	return window{Images: 1, Height: 14, Width: 14, Channels: 64, Size: 1, Stride: 1, Dilation: 1}
}

func (w window) after(side int) int {
	return max(side+2*w.Padding-w.Dilation*(w.Size-1)-1, 0)/w.Stride + 1
}

func (w window) outRows() int { return w.Images * w.after(w.Height) * w.after(w.Width) }

func (w window) inOp() cgo.Window {
	return cgo.Window{
		Height: int32(w.Height), Width: int32(w.Width), OutHeight: int32(w.after(w.Height)), OutWidth: int32(w.after(w.Width)),
		Size: int32(w.Size), Stride: int32(w.Stride), Padding: int32(w.Padding), Dilation: int32(w.Dilation),
	}
}

// cells returns, by their place in an output row's window, the rows of x that are on the map. The others are nil.
func (w window) cells(x *operand, row int) (cells [][]float64) {
	height, width := w.after(w.Height), w.after(w.Width)
	for tap := range w.Size * w.Size {
		down := row/width%height*w.Stride - w.Padding + tap/w.Size*w.Dilation
		across := row%width*w.Stride - w.Padding + tap%w.Size*w.Dilation
		if cells = append(cells, nil); down >= 0 && down < w.Height && across >= 0 && across < w.Width {
			cells[tap] = x.row((row/width/height*w.Height+down)*w.Width + across)
		}
	}
	return cells
}

type convolution struct {
	window
	Outputs  int  `word:"outputs"`
	Groups   int  `word:"groups"` // the channels and outputs are rounded up to a multiple
	Bias     bool `word:"bias"`
	Residual bool `word:"residual"`
	Rectify  bool `word:"rectify"`
}

func (s *convolution) build(t *trial) {
	channels, outputs := (s.Channels+s.Groups-1)/s.Groups, (s.Outputs+s.Groups-1)/s.Groups // of a group
	depth, cols := s.Size*s.Size*channels, s.Groups*outputs
	t.operations, t.precision = 2*float64(s.outRows())*float64(depth)*float64(cols), t.products
	values := t.normal(1 / math.Sqrt(float64(depth)))
	weight := &operand{elements: cgo.Float32, rows: cols, cols: depth, fill: values}
	filter := func(output, i int) float64 { return weight.row(output)[i] }
	if s.Groups == 1 {
		t.weight = weight
	} else {
		weight = t.input("weight", cgo.Float32, s.Groups*depth, outputs, values)
		weight.dense, t.precision = true, t.delicate
		filter = func(output, i int) float64 { return weight.row(output/outputs*depth + i)[output%outputs] }
	}
	x := t.input("x", t.activations, s.Images*s.Height*s.Width, s.Groups*channels, t.normal(1))
	bias := t.vector(s.Bias, "bias", cols)
	residual := t.optional(s.Residual, "residual", t.activations, s.outRows(), cols, t.normal(1))
	out := t.output("out", t.activations, s.outRows(), cols, noise[t.precision], func(row int, values, _ []float64) {
		cells := s.cells(x, row)
		for col := range values {
			values[col] = bias.at(0, col, 0) + residual.at(row, col, 0)
			for i := range depth {
				if cell := cells[i/channels]; cell != nil {
					values[col] += cell[col/outputs*channels+i%channels] * filter(col, i)
				}
			}
			if s.Rectify {
				values[col] = max(values[col], 0)
			}
		}
	})
	setOp(t, func() cgo.Convolution {
		return cgo.Convolution{
			X: x.tensor, Weight: weight.tensor, Bias: bias.inPlan(), Residual: residual.inPlan(), Out: out.tensor,
			Window: s.inOp(), Groups: int32(s.Groups), Rectify: s.Rectify,
		}
	})
}

type pool struct {
	window
	Mean bool `word:"mean"`
}

func (s *pool) build(t *trial) {
	x := t.input("x", t.activations, s.Images*s.Height*s.Width, s.Channels, t.normal(1))
	out := t.output("out", t.activations, s.outRows(), s.Channels, noise[cgo.Float32], func(row int, values, _ []float64) {
		count := 0.0
		for _, cell := range s.cells(x, row) {
			if cell != nil {
				count++
			}
			for col, value := range cell {
				if s.Mean || count == 1 {
					values[col] += (value - values[col]) / count
				} else {
					values[col] = max(values[col], value)
				}
			}
		}
	})
	setOp(t, func() cgo.Pool { return cgo.Pool{X: x.tensor, Out: out.tensor, Window: s.inOp(), Mean: s.Mean} })
}

type placeBoxes struct {
	Picks   int  `word:"picks"`
	Anchors int  `word:"anchors"` // in each cell
	Height  int  `word:"height" max:"16384"`
	Width   int  `word:"width" max:"16384"`
	Deltas  bool `word:"deltas"`
}

func (s *placeBoxes) build(t *trial) {
	const step = 16
	count, sides := s.Anchors*s.Height*s.Width, [2]float64{float64(step * s.Width), float64(step * s.Height)}
	boxes := t.input("boxes", cgo.Float32, s.Anchors, 4, func(_ int, box []float64) {
		t.uniform(0, 8)(0, box[:2])
		t.uniform(14, 6)(0, box[2:])
	})
	deltas := t.optional(s.Deltas, "deltas", cgo.Float32, count, 4, t.uniform(0, 5))
	picks := t.input("picks", cgo.Int32, s.Picks, 1, func(row int, values []float64) {
		if t.below(count)(row, values); row%7 == 6 {
			values[0] = -1
		}
	})
	out := t.output("out", cgo.Float32, s.Picks, 4, noise[cgo.Float32], func(row int, values, scales []float64) {
		pick := int(picks.row(row)[0])
		if pick < 0 {
			copy(values, []float64{math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)})
			return
		}
		box, cell := boxes.row(pick%s.Anchors), pick/s.Anchors
		for axis, shift := range []int{cell % s.Width * step, cell / s.Width * step} {
			size := box[axis+2] - box[axis] + 1
			centre := float64(shift) + box[axis] + size*(0.5+deltas.at(pick, axis, 0))
			size *= min(math.Exp(deltas.at(pick, axis+2, 0)), 1000.0/16)
			values[axis], values[axis+2] = min(max(centre-size/2, 0), sides[axis]-1), min(max(centre+size/2-1, 0), sides[axis]-1)
			scales[axis], scales[axis+2] = sides[axis], sides[axis]
		}
	})
	vary(picks, out)
	setOp(t, func() cgo.PlaceBoxes {
		return cgo.PlaceBoxes{
			Boxes: boxes.tensor, Deltas: deltas.inPlan(), Picks: picks.tensor, Out: out.tensor,
			Across: int32(s.Width), Step: step, Width: float32(sides[0]), Height: float32(sides[1]),
		}
	})
}
