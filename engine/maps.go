package engine

import "regioncap/cgo"

// Map is a tensor with a row of channels for each cell of one or more images. Every run must fill it.
type Map struct {
	Tensor
	Height, Width int
}

// Window is a square that slides over maps.
type Window struct{ Size, Stride, Padding, Dilation int }

// slide returns a window in the back end's terms, and room for a result at each of its places.
func (p *Plan) slide(x Map, w Window, elements cgo.Type, channels int) (cgo.Window, Map) {
	reach := w.Dilation*(w.Size-1) + 1 - 2*w.Padding
	if !p.check(x.real() && min(x.Height, x.Width) >= max(reach, 1) && int(x.Rows)%(x.Height*x.Width) == 0 &&
		min(w.Size, w.Stride, w.Dilation) > 0 && w.Padding >= 0,
		"the window %+v does not fit %v as maps of %d by %d", w, x.Tensor, x.Height, x.Width) {
		return cgo.Window{}, x
	}
	out := Map{Height: (x.Height-reach)/w.Stride + 1, Width: (x.Width-reach)/w.Stride + 1}
	out.Tensor = p.newTensor(elements, int(x.Rows)/(x.Height*x.Width)*out.Height*out.Width, channels)
	return cgo.Window{
		Height: int32(x.Height), Width: int32(x.Width), OutHeight: int32(out.Height), OutWidth: int32(out.Width),
		Size: int32(w.Size), Stride: int32(w.Stride), Padding: int32(w.Padding), Dilation: int32(w.Dilation),
	}, out
}

// Convolution is a layer of filters. Its bias may be nil.
type Convolution struct {
	Weight, Bias *Weight
	Window
	groups int
}

// NewConvolution takes filters as PyTorch has them, [outputs, channels of a group, size, size].
func NewConvolution(outputs, channels, groups int, window Window, filters func() []float32) Convolution {
	c := Convolution{Window: window, groups: groups}
	if groups == 1 {
		c.Weight = Filters(outputs, channels, window.Size).From(filters)
		return c
	}
	area, each := window.Size*window.Size, outputs/groups
	c.Weight = Table(groups*area*channels, each).From(func() []float32 {
		from := filters()
		to := make([]float32, len(from))
		for i, value := range from {
			output, channel, cell := i/area/channels, i/area%channels, i%area
			to[((output/each*area+cell)*channels+channel)*each+output%each] = value
		}
		return to
	})
	return c
}

// Outputs is the number of filters.
func (c Convolution) Outputs() int {
	if c.groups == 1 {
		return c.Weight.Rows()
	}
	return c.groups * c.Weight.Cols()
}

// After is what follows a convolution, in this order, at no cost in memory traffic.
type After struct {
	Add  Tensor
	ReLU bool
	Full bool // as in Then
}

// Convolve applies a layer of filters to maps.
func (p *Plan) Convolve(x Map, c Convolution, after After) Map {
	w, b, elements := p.Weight(c.Weight), p.Weight(c.Bias), p.device.activationType()
	if after.Full {
		elements = cgo.Float32
	}
	window, out := p.slide(x, c.Window, elements, c.Outputs())
	products := int(w.Rows) * int(w.Cols)
	p.check(products*c.groups == int(x.Cols)*c.Size*c.Size*c.Outputs(), "convolution: %v does not fit the weight, %v", x, w)
	p.check(c.Bias == nil || b.is(cgo.Float32, out.Cols), "convolution: the bias, %v, does not fit %v", b, out)
	p.check(!after.Add.present() || after.Add.real() && after.Add.Cols == out.Cols && after.Add.Rows == out.Rows,
		"convolution: %v does not fit %v", after.Add, out)
	record(p, cgo.Convolution{
		X: p.use(x.Tensor), Weight: p.use(w), Bias: p.use(b), Residual: p.use(after.Add), Out: p.use(out.Tensor),
		Window: window, Groups: int32(c.groups), Rectify: after.ReLU,
	}, cost{precision: w.Type.String(), rows: out.Tensor, operations: 2 * products})
	return out
}

// MaxPool returns each window's largest values.
func (p *Plan) MaxPool(x Map, w Window) Map {
	window, out := p.slide(x, w, x.Type, int(x.Cols))
	record(p, cgo.Pool{X: p.use(x.Tensor), Out: p.use(out.Tensor), Window: window}, cost{})
	return out
}

// Mean returns the mean cell of each square map, in float32.
func (p *Plan) Mean(x Map) Tensor {
	p.check(x.Height == x.Width, "pool: maps of %d by %d are not square", x.Height, x.Width)
	window, out := p.slide(x, Window{Size: x.Height, Stride: 1, Dilation: 1}, cgo.Float32, int(x.Cols))
	record(p, cgo.Pool{X: p.use(x.Tensor), Out: p.use(out.Tensor), Window: window, Mean: true}, cost{})
	return out.Tensor
}

// Stack returns the parts one below another, in float32. Every run must fill them.
func (p *Plan) Stack(parts ...Tensor) Tensor {
	rows := 0
	for _, part := range parts {
		rows += int(part.Rows)
	}
	out := p.newTensor(cgo.Float32, rows, int(parts[0].Cols))
	rows = 0
	for _, part := range parts {
		p.copy(p.Rows(out, rows, int(part.Rows)), part)
		rows += int(part.Rows)
	}
	return out
}

// Join returns the parts side by side, like Stack.
func (p *Plan) Join(parts ...Tensor) Tensor {
	cols := 0
	for _, part := range parts {
		cols += int(part.Cols)
	}
	out := p.newTensor(cgo.Float32, int(parts[0].Rows), cols)
	cols = 0
	for _, part := range parts {
		p.copy(p.Columns(out, cols, int(part.Cols)), part)
		cols += int(part.Cols)
	}
	return out
}

// copy is a pool over maps of one cell.
func (p *Plan) copy(to, from Tensor) {
	p.check(from.real() && from.Rows == to.Rows && from.Cols == to.Cols, "%v does not fit in %v", from, to)
	cell := cgo.Window{Height: 1, Width: 1, OutHeight: 1, OutWidth: 1, Size: 1, Stride: 1, Dilation: 1}
	record(p, cgo.Pool{X: p.use(from), Out: p.use(to), Window: cell}, cost{})
}

// Placing describes where PlaceBoxes puts boxes.
type Placing struct {
	Across        int     // cells in a row of the grid on which the boxes repeat as anchors
	Step          float32 // pixels from one cell to the next
	Width, Height int     // of the image
}

// PlaceBoxes returns the picked anchors, moved by their rows of the optional deltas, and clipped to the image. A pick
// of -1 gives a box that NMS drops and RoIAlign leaves empty.
func (p *Plan) PlaceBoxes(boxes, deltas, picks Tensor, at Placing) Tensor {
	p.check(boxes.is(cgo.Float32, 4) && boxes.Count == 0 && (!deltas.present() || deltas.is(cgo.Float32, 4)) &&
		picks.is(cgo.Int32, 1), "place_boxes: boxes %v, deltas %v and picks %v do not fit", boxes, deltas, picks)
	out := p.rowsLike(picks, cgo.Float32, 4)
	record(p, cgo.PlaceBoxes{
		Boxes: p.use(boxes), Deltas: p.use(deltas), Picks: p.use(picks), Out: p.use(out), Across: int32(max(at.Across, 1)),
		Step: at.Step, Width: float32(at.Width), Height: float32(at.Height),
	}, cost{})
	return out
}
