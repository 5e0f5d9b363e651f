package engine

import "regioncap/cgo"

// This file is for tests and benchmarks of kernels, which lay out an op's tensors themselves.

// Record adds an op to a plan, unchecked. Its tensors must be weights, or views of inputs that are also outputs.
func Record[O cgo.Op](p *Plan, op O) { record(p, op, cost{}) }

// MatrixOf is a Matrix with the given values, a row of cols for each output.
func MatrixOf(cols int, values []float32) *Weight {
	w := Constant(cols, values)
	w.kind = matrix
	return w
}

// Types returns how the device stores results between ops, and the types of its ordinary and its delicate products.
func (d *Device) Types() (activations, products, delicate cgo.Type, err error) {
	err = d.use(func() error {
		activations, products, delicate = d.activationType(), d.productType(false), d.productType(true)
		return nil
	})
	return activations, products, delicate, err
}

// Bytes declares an input of raw memory, whose size is a multiple of 4. A run may leave any of its end as it is.
func (p *Plan) Bytes(name string, size int) Tensor { return p.input(name, cgo.Uint8, size/4, 4) }
