package engine

import (
	"sync/atomic"

	"regioncap/cgo"
)

// Array is a matrix that stays on the device from one run to the next, such as a decoder's cache.
type Array struct {
	device *Device
	memory block
	rows   atomic.Int64
	cols   int
}

// NewArray returns an array without rows.
func (d *Device) NewArray(cols int) *Array { return &Array{device: d, cols: cols} }

// Resize sets the number of rows. Those that remain keep their values, and new ones have any.
func (a *Array) Resize(rows int) error {
	return a.device.use(func() error {
		rowBytes := a.cols * a.elements().Size()
		if err := a.device.reserve(&a.memory, Bucket(rows)*rowBytes, int(a.rows.Load())*rowBytes); err != nil {
			return err
		}
		a.rows.Store(int64(rows))
		return nil
	})
}

func (a *Array) elements() cgo.Type { return a.device.activationType() }
