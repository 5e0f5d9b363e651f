//go:build cuda

package cuda

import (
	"cmp"
	"iter"
	"math/bits"

	"gorgonia.org/cu"

	"regioncap/cgo"
)

const (
	// runsInFlight lets one run compute while others are packed, uploaded and unpacked.
	runsInFlight = 4
	// A stage keeps its memory for the next run, unless it is more than mostKept.
	leastKept, mostKept = 1 << 16, 256 << 20
	alignment           = 256
)

// stage carries one run's data. Its inputs are packed in pinned memory and cross to the GPU in one copy, while earlier
// runs compute. Its outputs come back to the same pinned memory. The GPU's context must be current.
type stage struct {
	gpu                *gpu
	pinned             []byte
	landing            cgo.Address // where the inputs wait for their turn
	landingBytes       int
	uploaded, finished cu.Event
}

func (s *stage) open() (err error) {
	if s.uploaded, err = cu.MakeEvent(cu.DisableTiming); err == nil {
		s.finished, err = cu.MakeEvent(cu.DisableTiming)
	}
	return err
}

func (s *stage) close() {
	s.trim(0)
	destroyEvents([]cu.Event{s.uploaded, s.finished})
}

// trim frees each of its memories that is larger than the limit.
func (s *stage) trim(limit int) {
	if len(s.pinned) > limit {
		_ = freePinned(s.pinned) // fails only with its GPU
		s.pinned = nil
	}
	if s.landingBytes > limit {
		s.gpu.Release(s.landing, s.landingBytes)
		s.landingBytes = 0
	}
}

func (s *stage) reserve(inputs, outputs int) (err error) {
	if len(s.pinned) < max(inputs, outputs) || s.landingBytes < inputs {
		outputs, inputs = max(outputs, len(s.pinned)), max(inputs, s.landingBytes)
		s.trim(0)
		if s.pinned, err = allocatePinned(roomFor(max(inputs, outputs))); err != nil {
			return err
		}
		if s.landing, err = s.gpu.Allocate(roomFor(inputs)); err == nil {
			s.landingBytes = roomFor(inputs)
		}
	}
	return err
}

// roomFor rounds up, so that a stage seldom has to grow.
func roomFor(bytes int) int {
	if bytes > mostKept {
		return bytes
	}
	return 1 << bits.Len(uint(max(bytes, leastKept)-1))
}

// packed yields each transfer that is not empty, with its offset among the others.
func packed(transfers []cgo.Transfer) iter.Seq2[int, cgo.Transfer] {
	return func(yield func(int, cgo.Transfer) bool) {
		offset := 0
		for _, t := range transfers {
			if len(t.Host) > 0 && !yield(offset, t) {
				return
			}
			offset += (len(t.Host) + alignment - 1) / alignment * alignment
		}
	}
}

func packedSize(transfers []cgo.Transfer) (size int) {
	for offset, t := range packed(transfers) {
		size = offset + len(t.Host)
	}
	return size
}

// send starts the inputs on their way.
func (s *stage) send(call cgo.Call) error {
	size := packedSize(call.Inputs)
	if err := s.reserve(size, packedSize(call.Outputs)); err != nil {
		return err
	}
	for offset, t := range packed(call.Inputs) {
		copy(s.pinned[offset:], t.Host)
	}
	return cmp.Or(cu.MemcpyHtoDAsync(cu.DevicePtr(s.landing), first(s.pinned), int64(size), s.gpu.upload), s.uploaded.Record(s.gpu.upload))
}

// deliver enqueues the inputs' last move, into the buffers.
func (s *stage) deliver(call cgo.Call, buffers []cgo.Address) error {
	err := s.gpu.compute.Wait(s.uploaded, 0)
	for offset, t := range packed(call.Inputs) {
		from := cu.DevicePtr(s.landing) + cu.DevicePtr(offset)
		err = cmp.Or(err, cu.MemcpyDtoDAsync(cu.DevicePtr(t.In(buffers)), from, int64(len(t.Host)), s.gpu.compute))
	}
	return err
}

// collect enqueues the outputs' copies, after which the buffers are free for the next run.
func (s *stage) collect(call cgo.Call, buffers []cgo.Address) (err error) {
	for offset, t := range packed(call.Outputs) {
		err = cmp.Or(err, cu.MemcpyDtoHAsync(first(s.pinned[offset:]), cu.DevicePtr(t.In(buffers)), int64(len(t.Host)), s.gpu.compute))
	}
	return cmp.Or(err, s.finished.Record(s.gpu.compute))
}

// receive waits for the outputs, and unpacks them.
func (s *stage) receive(call cgo.Call) error {
	if err := s.finished.Synchronize(); err != nil {
		return err
	}
	for offset, t := range packed(call.Outputs) {
		copy(t.Host, s.pinned[offset:])
	}
	return nil
}

func destroyEvents(events []cu.Event) {
	for _, event := range events {
		if event != (cu.Event{}) {
			_ = cu.DestroyEvent(&event) // fails only with its GPU
		}
	}
}
