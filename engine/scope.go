package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Scope is the tensors of a checkpoint below one name. It is for networks that have no config, and take their depth and
// width from their tensors. The first missing or misshapen one is kept for Load, so that they need no error handling.
type Scope struct {
	checkpoint *Checkpoint
	name       string
	err        *error
}

// Any is a side of a shape that the checkpoint decides.
const Any = 0

// Scope returns all of the checkpoint.
func (c *Checkpoint) Scope() Scope { return Scope{checkpoint: c, err: new(error)} }

// At returns what is below a name.
func (s Scope) At(name string) Scope {
	s.name = strings.Trim(s.name+"."+name, ".")
	return s
}

// Has reports whether there is a tensor at the name or below it.
func (s Scope) Has(name string) bool {
	name = s.At(name).name
	for other := range s.checkpoint.tensors {
		if rest, below := strings.CutPrefix(other, name); below && (rest == "" || rest[0] == '.') {
			return true
		}
	}
	return false
}

// Or returns the first of the names that is there, or else the first.
func (s Scope) Or(names ...string) Scope { return s.At(names[max(slices.IndexFunc(names, s.Has), 0)]) }

// Each returns what is below 0, 1 and so on. There must be a first, and no gap.
func (s Scope) Each() []Scope {
	count := 1
	for name := range s.checkpoint.tensors {
		if rest, below := strings.CutPrefix(name, s.name+"."); below {
			number, _, _ := strings.Cut(rest, ".")
			if i, err := strconv.ParseUint(number, 10, 10); err == nil {
				count = max(count, int(i)+1)
			}
		}
	}
	items := make([]Scope, count)
	for i := range items {
		items[i] = s.At(strconv.Itoa(i))
	}
	return items
}

// Require keeps an error about this tensor unless ok.
func (s Scope) Require(ok bool, format string, args ...any) {
	if !ok {
		*s.err = cmp.Or(*s.err, fmt.Errorf("%s in %s %s", s.name, s.checkpoint.path, fmt.Sprintf(format, args...)))
	}
}

// Shape checks this tensor's shape, and returns it with no side left as Any.
func (s Scope) Shape(wanted ...int) []int {
	view, found := s.checkpoint.tensors[s.name]
	shape, fits := slices.Clone(wanted), len(view.Shape()) == len(wanted)
	for i := range shape {
		if fits && shape[i] == Any {
			shape[i] = int(view.Shape()[i])
		}
		shape[i] = max(shape[i], 1)
		fits = fits && uint64(shape[i]) == view.Shape()[i]
	}
	s.Require(!found || fits, "has shape %v, but the rest of the network calls for %v", view.Shape(), shape)
	_, err := s.checkpoint.tensor(s.name, shape)
	*s.err = cmp.Or(*s.err, err)
	return shape
}

// Values checks this tensor's shape, and returns a function for Weight.From that reads it.
func (s Scope) Values(shape ...int) func() []float32 {
	shape = s.Shape(shape...)
	return func() []float32 {
		values, _ := s.checkpoint.Floats(s.name, shape...) // Load never gets here after an error
		return values
	}
}

// Vector returns this tensor as a bias or a gain.
func (s Scope) Vector(size int) *Weight { return Vector(size).From(s.Values(size)) }

// Table returns this tensor as rows to read.
func (s Scope) Table(rows, cols int) *Weight {
	shape := s.Shape(rows, cols)
	return Table(shape[0], shape[1]).From(s.Values(shape...))
}

// Load puts a network that was read from the scope on the device, unless a tensor was wrong.
func (s Scope) Load(device *Device, network any) error {
	if *s.err != nil {
		return *s.err
	}
	return device.Load(s.checkpoint, "", network)
}
