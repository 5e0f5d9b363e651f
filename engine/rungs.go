package engine

import (
	"fmt"
	"slices"
	"strings"

	"regioncap/cgo"
)

// Tuned is the rung that every op has, and that runs unless another is chosen.
const Tuned = "tuned"

// Ops lists the names of the ops, in the order of kernels/ops.h.
func Ops() []string { return cgo.Names() }

// Rungs lists the kernels that the device has for an op, Tuned first.
func (d *Device) Rungs(op string) (names []string, err error) {
	err = d.useOp(op, func() error {
		names = d.backend.Rungs(op)
		return nil
	})
	return names, err
}

// Choose makes every later run use the named rung for an op. Where the rung declines a shape, Tuned runs in its place.
func (d *Device) Choose(op, rung string) error {
	return d.useOp(op, func() error {
		names := d.backend.Rungs(op)
		number := slices.Index(names, rung)
		if number < 0 {
			return fmt.Errorf("%s has no rung %q on %s: use %s", op, rung, d.name, strings.Join(names, ", "))
		}
		d.rungs[op] = number
		d.plans.Purge()
		return nil
	})
}

// Declined counts the steps of an op that a chosen rung has declined since the device was opened.
func (d *Device) Declined(op string) (steps int, err error) {
	err = d.useOp(op, func() error {
		steps = d.backend.Declined(op)
		return nil
	})
	return steps, err
}

func (d *Device) useOp(op string, work func() error) error {
	if !slices.Contains(Ops(), op) {
		return fmt.Errorf("unknown op %q: use %s", op, strings.Join(Ops(), ", "))
	}
	return d.use(work)
}
