package optable

import (
	"bytes"
	"encoding/binary"
	"math"

	"regioncap/cgo"
)

// guard is the number of bytes on each side of an operand, in which a stray write shows.
const guard = 256

// poison is NaN in every floating-point type, and no index.
var poison = []byte{0xc1, 0x7f}

// fill writes the values of one row of an input.
type fill func(row int, values []float64)

// operand is one tensor of an op. Nil stands for an optional one that is left out.
type operand struct {
	name       string
	elements   cgo.Type
	rows, cols int
	fill       fill    // nil for a pure output
	expect     *expect // nil for a pure input
	varies     bool    // a run may use fewer rows than the plan has room for
	batch      int     // if set, rows come this many at a time, and only another operand tells how many are in use
	dense      bool    // never a view, as a weight is not

	capacity, stride, offset int
	values                   []float64 // as stored, before the op
	before, after            []byte
	tensor                   cgo.Tensor // in the plan that is being recorded
}

func (o *operand) inPlan() cgo.Tensor {
	if o == nil {
		return cgo.Tensor{}
	}
	return o.tensor
}

func (o *operand) row(row int) []float64 { return o.values[row*o.cols:][:o.cols] }

// at is an input's value, or the given one if the input is left out.
func (o *operand) at(row, col int, absent float64) float64 {
	if o == nil {
		return absent
	}
	return o.row(row)[col]
}

// layOut chooses the operand's place in its memory.
func (o *operand) layOut(view bool) {
	o.capacity, o.stride, o.offset = max(o.rows, o.batch, 1), o.cols, guard
	if view && o.varies {
		o.capacity += 5 * max(o.batch, 1)
	}
	if view && !o.dense {
		o.stride += 3
		o.offset += o.elements.Size()
	}
}

// counted reports whether the plan has to be told how many rows are in use.
func (o *operand) counted() bool { return o.rows != o.capacity && o.batch == 0 }

// size is the bytes of the operand's memory, in whole int32s.
func (o *operand) size() int { return (o.start(o.capacity) + guard + 3) &^ 3 }

func (o *operand) start(row int) int { return o.offset + row*o.stride*o.elements.Size() }

func (o *operand) bytesOf(memory []byte, row int) []byte {
	return memory[o.start(row):][:o.cols*o.elements.Size()]
}

// generate makes the operand's memory, and rounds its values to what that holds.
func (o *operand) generate() {
	o.before = bytes.Repeat(poison, o.size()/len(poison))
	if o.fill == nil {
		return
	}
	o.values = make([]float64, o.rows*o.cols)
	for row := range o.rows {
		o.fill(row, o.row(row))
		encode(o.elements, o.bytesOf(o.before, row), o.row(row))
		decode(o.elements, o.row(row), o.bytesOf(o.before, row))
	}
}

// intact reports whether the op has left alone all that is not its to write. An output's spare rows are its own.
func (o *operand) intact() bool {
	written, from := o.capacity, 0
	if o.expect == nil {
		written = 0
	} else if o.fill != nil {
		written = o.rows
	}
	for row := range written {
		if !bytes.Equal(o.before[from:o.start(row)], o.after[from:o.start(row)]) {
			return false
		}
		from = o.start(row) + o.cols*o.elements.Size()
	}
	return bytes.Equal(o.before[from:], o.after[from:])
}

var order = binary.LittleEndian

// float16Scale moves an exponent's bias from float16's to float32's.
const float16Scale = 0x1p112

func encode(elements cgo.Type, to []byte, values []float64) {
	for i, value := range values {
		switch elements {
		case cgo.Float32:
			order.PutUint32(to[4*i:], math.Float32bits(float32(value)))
		case cgo.BFloat16:
			order.PutUint16(to[2*i:], uint16(math.Float32bits(float32(value))>>16))
		case cgo.Float16:
			bits := math.Float32bits(float32(value / float16Scale))
			order.PutUint16(to[2*i:], uint16(bits>>16&0x8000|bits>>13&0x7fff))
		case cgo.Int32:
			order.PutUint32(to[4*i:], uint32(int32(value)))
		default:
			to[i] = uint8(value)
		}
	}
}

func decode(elements cgo.Type, values []float64, from []byte) {
	for i := range values {
		switch elements {
		case cgo.Float32:
			values[i] = float64(math.Float32frombits(order.Uint32(from[4*i:])))
		case cgo.BFloat16:
			values[i] = float64(math.Float32frombits(uint32(order.Uint16(from[2*i:])) << 16))
		case cgo.Float16:
			bits := uint32(order.Uint16(from[2*i:]))
			values[i] = float64(math.Float32frombits(bits&0x8000<<16|bits&0x7fff<<13)) * float16Scale
		case cgo.Int32:
			values[i] = float64(int32(order.Uint32(from[4*i:])))
		default:
			values[i] = float64(from[i])
		}
	}
}
