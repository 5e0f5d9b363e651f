// Package engine runs networks on a device.
//
// A network is a struct whose tags name its checkpoint tensors (see Device.Load), with a method that records its ops in
// a Plan. Device.Run keeps recent plans, binds data to one by name, and runs it in a single call to the back end.
package engine

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"regioncap/cgo"
)

// ErrClosed is the result of using a device after Close.
var ErrClosed = errors.New("the engine is closed")

// ErrOutOfMemory means that the device has no room for a job. It is still usable, so a smaller batch may fit.
var ErrOutOfMemory = errors.New("out of memory")

// MaxThreads is the limit on a device's threads.
const MaxThreads = 1024

const plansKept = 64

// Device is a processor with its memory. It is safe for concurrent use, and runs one plan at a time.
type Device struct {
	precision Precision
	name      string

	mu      sync.Mutex
	backend *cgo.Backend // nil once closed
	plans   *simplelru.LRU[any, *Plan]
	arena   *block // scratch that all plans share
	blocks  map[*block]struct{}
	files   []*Checkpoint  // that the device reads in place
	rungs   map[string]int // by op: the chosen one's index in Rungs
	profile *profile
}

// block is an allocation on the device.
type block struct {
	address cgo.Address
	size    int
}

// Open starts the named device: "auto" or "", "cpu", "cuda" or "cuda:N". Only the CPU uses threads.
func Open(name string, threads int, precision Precision) (*Device, error) {
	switch lower := strings.ToLower(name); {
	case lower == "" || lower == "auto" || lower == "cpu":
		return OpenCPU(threads, precision)
	case strings.HasPrefix(lower, "cuda"):
		return nil, fmt.Errorf("%w: this build has no CUDA back end; use the device auto or cpu", errors.ErrUnsupported)
	default:
		return nil, fmt.Errorf("unknown device %q: use auto or cpu", name)
	}
}

// OpenCPU starts the CPU back end. With 0 threads it uses every core that the process may.
func OpenCPU(threads int, precision Precision) (*Device, error) {
	if threads < 0 || threads > MaxThreads {
		return nil, fmt.Errorf("the number of threads must be from 0 to %d, not %d", MaxThreads, threads)
	}
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	plans, err := simplelru.NewLRU[any, *Plan](plansKept, nil)
	if err != nil {
		return nil, err
	}
	backend, err := cgo.OpenCPU(threads)
	if err != nil {
		return nil, err
	}
	if precision, err = precision.on(backend); err != nil {
		backend.Close()
		return nil, err
	}
	return &Device{
		precision: precision, name: "cpu (" + backend.Name() + ")",
		backend: backend, plans: plans, arena: &block{}, blocks: map[*block]struct{}{}, rungs: map[string]int{},
	}, nil
}

// Name describes the hardware, as in "cpu (avx2)".
func (d *Device) Name() string { return d.name }

// Precision is the precision in use, never Auto.
func (d *Device) Precision() Precision { return d.precision }

// Batch is how many photos an encoder should take in one run, and how many captions should decode together.
func (d *Device) Batch() (photos, captions int) { return 1, 24 }

// Close waits for the running plan, and frees every weight and array on the device.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.backend == nil {
		return nil
	}
	for b := range d.blocks {
		d.release(b)
	}
	d.backend.Close()
	d.backend = nil
	d.plans.Purge()
	var err error
	for _, file := range d.files {
		err = errors.Join(err, file.close())
	}
	return err
}

// use runs work with the device to itself.
func (d *Device) use(work func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.backend == nil {
		return ErrClosed
	}
	return work()
}

// reserve makes b at least size bytes long. If it has to move, its first keep bytes move with it.
func (d *Device) reserve(b *block, size, keep int) error {
	if size <= b.size {
		return nil
	}
	address, err := d.backend.Allocate(size)
	if err != nil {
		return err
	}
	if keep > 0 {
		err = d.backend.Copy(address, b.address, keep)
	}
	d.release(b)
	*b = block{address, size}
	d.blocks[b] = struct{}{}
	return err
}

func (d *Device) release(b *block) {
	if b.size > 0 {
		d.backend.Release(b.address, b.size)
	}
	*b = block{}
	delete(d.blocks, b)
}
