package engine

import (
	"regioncap/cgo"
)

// Weight is a tensor that a network expects, by shape, and that Device.Load puts on the device.
type Weight struct {
	kind   weightKind
	shapes [][]int          // of the checkpoint's tensors; a matrix may stack several
	values *stored          // unless it comes from the checkpoint
	derive func() []float32 // if set, makes the values as they are stored

	address  cgo.Address
	elements cgo.Type
}

type weightKind int

const (
	matrix weightKind = iota // packed for Linear
	table                    // rows as the checkpoint has them
	vector                   // one row of float32
)

// Matrix is a weight for Linear. With several outputs, it stacks one tensor for each, so that they share a product.
func Matrix(inputs int, outputs ...int) *Weight {
	w := &Weight{kind: matrix}
	for _, rows := range outputs {
		w.shapes = append(w.shapes, []int{rows, inputs})
	}
	return w
}

// Filters is a convolution's weight, as a Matrix whose inputs are in (y, x, channel) order.
func Filters(outputs, channels, size int) *Weight {
	return &Weight{kind: matrix, shapes: [][]int{{outputs, channels, size, size}}}
}

// Table is a weight whose rows are read as they are, such as embeddings.
func Table(rows, cols int) *Weight { return &Weight{kind: table, shapes: [][]int{{rows, cols}}} }

// Vector is a bias or a gain. With several sizes, it joins one tensor for each.
func Vector(sizes ...int) *Weight {
	w := &Weight{kind: vector}
	for _, size := range sizes {
		w.shapes = append(w.shapes, []int{size})
	}
	return w
}

// Constant is a Table that the network computes, and that needs no tag.
func Constant[T float32 | int32](cols int, values []T) *Weight {
	w := Table(len(values)/cols, cols)
	w.values = &stored{typeOf[T](), cgo.Bytes(values)}
	return w
}

func typeOf[T float32 | int32]() cgo.Type {
	if _, whole := any(T(0)).(int32); whole {
		return cgo.Int32
	}
	return cgo.Float32
}

// From makes w a weight that needs no tag. Load asks for the values only as it stores them, one weight at a time.
func (w *Weight) From(values func() []float32) *Weight {
	w.derive = values
	return w
}

// Rows is a matrix's outputs, a table's rows, or 1.
func (w *Weight) Rows() int {
	if w.kind == vector {
		return 1
	}
	return w.stacked()
}

// Cols is the length of a row.
func (w *Weight) Cols() int {
	if w.kind == vector {
		return w.stacked()
	}
	cols := 1
	for _, size := range w.shapes[0][1:] {
		cols *= size
	}
	return cols
}

func (w *Weight) stacked() (size int) {
	for _, shape := range w.shapes {
		size += shape[0]
	}
	return size
}
