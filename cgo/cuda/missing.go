//go:build !cuda

package cuda

import (
	"errors"
	"fmt"

	"regioncap/cgo"
)

// Built reports whether the program has this back end.
const Built = false

// Open says how to get a build that has this back end.
func Open(int) (cgo.Backend, error) {
	return nil, fmt.Errorf("%w: this build has no CUDA back end; build one with `make cuda`, or use the device cpu", errors.ErrUnsupported)
}
