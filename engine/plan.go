package engine

import (
	"fmt"
	"math"
	"math/bits"

	"regioncap/cgo"
)

// Plan is a flat list of ops, built for the largest inputs that it will take. Its methods record ops and check their
// shapes. The first mistake is kept, and returned by Device.Run, so that a network's code needs no error handling.
type Plan struct {
	device  *Device
	steps   []cgo.Step
	costs   []cost   // of each step
	buffers []buffer // indexed by cgo.Tensor.Buffer
	inputs  map[string]Tensor
	outputs map[string]Tensor
	known   Data // the inputs that are the same in every run
	counts  int  // of rows that a run sets, which cgo.Tensor.Count indexes from 1
	scratch int  // bytes of the arena
	program cgo.Program
	err     error
}

// buffer is memory that a plan's tensors refer to: part of the arena, or a place of its own.
type buffer struct {
	size, offset int
	first, last  int         // the steps between which it holds something
	array        *Array      // whose address can change between runs
	count        int32       // where the array's rows go in a run's counts
	address      cgo.Address // of a weight
}

// Tensor is a matrix in a plan. The zero value stands for an optional tensor that is left out.
type Tensor struct{ cgo.Tensor }

// Bucket rounds a size up to a power of two, so that a few plans serve all sizes.
func Bucket(size int) int { return 1 << bits.Len(uint(max(size, 1)-1)) }

func newPlan(device *Device) *Plan {
	p := &Plan{device: device, inputs: map[string]Tensor{}, outputs: map[string]Tensor{}, known: Data{}, counts: 1}
	p.buffers = make([]buffer, cgo.RowCounts+1)
	return p
}

// Floats declares a float32 input of up to rows rows. Ops work only on the rows that a run's data fills.
func (p *Plan) Floats(name string, rows, cols int) Tensor {
	return p.input(name, cgo.Float32, rows, cols)
}

// Ints declares an int32 input, like Floats.
func (p *Plan) Ints(name string, rows, cols int) Tensor { return p.input(name, cgo.Int32, rows, cols) }

// Pixels declares an input of 8-bit RGB pixels.
func (p *Plan) Pixels(name string, width, height int) Tensor {
	return p.input(name, cgo.Uint8, height, 3*width)
}

// Known declares rows whose values follow from the plan's key, such as the positions on a map.
func Known[T float32 | int32](p *Plan, cols int, values []T) Tensor {
	name, rows := fmt.Sprint("known ", len(p.known)), len(values)/cols
	p.known[name] = values
	return p.Rows(p.input(name, typeOf[T](), rows, cols), 0, rows)
}

func (p *Plan) input(name string, elements cgo.Type, rows, cols int) Tensor {
	t := p.newTensor(elements, rows, cols)
	p.buffers[t.Buffer].first = 0
	t.Count = p.newCount()
	p.inputs[name] = t
	return t
}

// Array refers to an array, at whatever size it has when the plan runs.
func (p *Plan) Array(a *Array) Tensor {
	t := p.refer(buffer{array: a}, a.elements(), math.MaxInt32, a.cols)
	t.Count = p.newCount()
	p.buffers[t.Buffer].count = t.Count
	return t
}

// Weight refers to a loaded weight, or to nothing if w is nil.
func (p *Plan) Weight(w *Weight) Tensor {
	if w == nil {
		return Tensor{}
	}
	p.check(w.address != 0, "a weight was not loaded")
	return p.refer(buffer{address: w.address}, w.elements, w.Rows(), w.Cols())
}

// Output makes t a result of the plan. It must be float32, int32 or pixels.
func (p *Plan) Output(name string, t Tensor) {
	p.check(t.Stride == t.Cols && t.Type != cgo.BFloat16, "output %q is %v, which the host cannot take", name, t)
	p.outputs[name] = t
}

// Columns is a view of some of t's columns.
func (p *Plan) Columns(t Tensor, first, count int) Tensor {
	p.check(first >= 0 && count > 0 && first+count <= int(t.Cols), "%v has no %d columns from %d", t, count, first)
	t.Offset += int64(first * t.Type.Size())
	t.Cols = int32(count)
	return t
}

// Rows is a view of some of t's rows, which every run must fill.
func (p *Plan) Rows(t Tensor, first, count int) Tensor {
	p.check(first >= 0 && count > 0 && first+count <= int(t.Rows), "%v has no %d rows from %d", t, count, first)
	t.Offset += int64(first) * int64(t.Stride) * int64(t.Type.Size())
	t.Rows, t.Count = int32(count), 0
	return t
}

// Reshape is a view of t's elements, which every run must fill, as rows of another width.
func (p *Plan) Reshape(t Tensor, cols int) Tensor {
	size := int(t.Rows) * int(t.Cols)
	if p.check(t.Stride == t.Cols && cols > 0 && size%cols == 0, "%v cannot have rows of %d", t, cols) {
		t.Rows, t.Cols, t.Stride, t.Count = int32(size/cols), int32(cols), int32(cols), 0
	}
	return t
}

func (t Tensor) String() string { return fmt.Sprintf("%v[%d, %d]", t.Type, t.Rows, t.Cols) }

func (t Tensor) present() bool { return t.Buffer != cgo.Absent }

func (t Tensor) writable() bool {
	return t.present() && (t.Type == cgo.Float32 || t.Type == cgo.BFloat16)
}

func (t Tensor) real() bool { return t.writable() || t.Type == cgo.Float16 }

func (t Tensor) is(elements cgo.Type, cols int32) bool {
	return t.present() && t.Type == elements && t.Cols == cols
}

// pairs reports whether the two have the same rows in every run.
func (t Tensor) pairs(other Tensor) bool { return t.Rows == other.Rows && t.Count == other.Count }

func (p *Plan) check(ok bool, format string, args ...any) bool {
	if !ok && p.err == nil {
		p.err = fmt.Errorf("step %d of a plan: "+format, append([]any{len(p.steps)}, args...)...)
	}
	return ok
}

func (p *Plan) newCount() int32 {
	p.counts++
	return int32(p.counts - 1)
}

func (p *Plan) newTensor(elements cgo.Type, rows, cols int) Tensor {
	p.check(rows > 0 && cols > 0 && max(rows, cols) <= math.MaxInt32, "no tensor can be [%d, %d]", rows, cols)
	rows, cols = max(rows, 1), max(cols, 1) // so that recording can go on
	return p.refer(buffer{size: rows * cols * elements.Size(), first: len(p.steps)}, elements, rows, cols)
}

// rowsLike returns a new tensor with a row for each of like's.
func (p *Plan) rowsLike(like Tensor, elements cgo.Type, cols int32) Tensor {
	t := p.newTensor(elements, int(like.Rows), int(cols))
	t.Count = like.Count
	return t
}

func (p *Plan) refer(b buffer, elements cgo.Type, rows, cols int) Tensor {
	p.buffers = append(p.buffers, b)
	return Tensor{cgo.Tensor{
		Buffer: int32(len(p.buffers) - 1), Type: elements, Rows: int32(rows), Cols: int32(cols), Stride: int32(cols),
	}}
}

// use notes that the step being recorded needs t.
func (p *Plan) use(t Tensor) cgo.Tensor {
	p.buffers[t.Buffer].last = len(p.steps)
	return t.Tensor
}

func record[O cgo.Op](p *Plan, op O, c cost) {
	c.op = cgo.Name[O]()
	p.steps = append(p.steps, cgo.NewStep(op, p.device.rungs[c.op]))
	p.costs = append(p.costs, c)
}
