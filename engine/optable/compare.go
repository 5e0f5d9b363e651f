package optable

import (
	"fmt"
	"math"
	"slices"

	"regioncap/cgo"
)

// noise is the root mean square error that arithmetic in each type may have, as a share of a result's scale.
var noise = map[cgo.Type]float64{
	cgo.Float32:  0x1p-18, // 2^-24 at each of a few thousand additions
	cgo.BFloat16: 0x1p-7,  // 2^-9 in each operand and in a few values on the way
	cgo.Int8:     0.04,    // operands of 7 bits, scaled by the largest value in their row
}

// rounding is the relative error of storing a result in each type.
var rounding = map[cgo.Type]float64{cgo.Float32: 0x1p-23, cgo.BFloat16: 0x1p-8}

const (
	outlier     = 6   // times the noise, which no single value may pass
	fewValues   = 64  // are too few for their mean error to tell anything
	checkedRows = 100 // at least; an op that has much to compute is checked on about this many, evenly spread
)

// expect describes a right output.
type expect struct {
	noise float64
	// reference computes a row. Inputs are chosen so that results have a scale of 1; where they do not, it sets scales.
	reference func(row int, values, scales []float64)
}

// deviation sums the squares of the differences from the reference, and of the reference itself.
type deviation struct{ errors, values float64 }

// compare checks an output's rows: every step-th and the last against the reference, and all for NaN.
func (o *operand) compare(step int, total *deviation) error {
	got, want, scales := make([]float64, o.cols), make([]float64, o.cols), make([]float64, o.cols)
	var squares, count float64
	for row := range o.rows {
		decode(o.elements, got, o.bytesOf(o.after, row))
		if col := slices.IndexFunc(got, math.IsNaN); col >= 0 {
			return fmt.Errorf("%s[%d, %d] is NaN, or was never written", o.name, row, col)
		}
		if row%step != 0 && row != o.rows-1 {
			continue
		}
		for col := range want {
			want[col], scales[col] = 0, 1
		}
		o.expect.reference(row, want, scales)
		for col, value := range want {
			count++
			if o.elements != cgo.Int32 && !math.IsInf(value, 0) { // indices are right or wrong
				total.values += value * value
			}
			if got[col] == value {
				continue
			}
			difference := math.Abs(got[col] - value)
			excess := max(difference-rounding[o.elements]*math.Abs(value), 0) / scales[col]
			if within := excess <= outlier*o.expect.noise; !within {
				return fmt.Errorf("%s[%d, %d] is %.7g, not %.7g", o.name, row, col, got[col], value)
			}
			total.errors += difference * difference
			squares += excess * excess
		}
	}
	if mean := math.Sqrt(squares / count); count > fewValues && mean > o.expect.noise {
		return fmt.Errorf("%s is off by %.2g on average, and %.2g is allowed", o.name, mean, o.expect.noise)
	}
	return nil
}

func (d deviation) relative() float64 {
	if d.values == 0 {
		return math.Sqrt(d.errors)
	}
	return math.Sqrt(d.errors / d.values)
}
