//go:build cuda

package cuda

// The parts of the driver that gorgonia.org/cu lacks: pinned memory, stream capture and the text of errors.

// #include <cuda.h>
import "C"

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"gorgonia.org/cu"
)

// quiet keeps the calls that may wait for a whole GPU, which are those that allocate and free, away from captures.
var quiet sync.Mutex

func quietly(work func() error) error {
	quiet.Lock()
	defer quiet.Unlock()
	return work()
}

// status is an error from the driver.
type status C.CUresult

func (s status) Error() string {
	var text *C.char
	C.cuGetErrorString(C.CUresult(s), &text)
	return fmt.Sprintf("CUDA error %d: %s", s, C.GoString(text))
}

func result(code C.CUresult) error {
	if code == C.CUDA_SUCCESS {
		return nil
	}
	return status(code)
}

// statusOf recognises the driver's errors, which gorgonia.org/cu returns as an integer type of its own.
func statusOf(err error) (s status, ok bool) {
	if reflect.TypeOf(err) == reflect.TypeOf(cu.Success) {
		return status(reflect.ValueOf(err).Int()), true
	}
	s, ok = err.(status) //nolint:errorlint // One that is wrapped has been explained already.
	return s, ok
}

func (s status) outOfMemory() bool { return s == C.CUDA_ERROR_OUT_OF_MEMORY }

func handleOf(stream cu.Stream) C.CUstream { return C.CUstream(unsafe.Pointer(stream.C())) }

// allocatePinned returns host memory that the GPU can copy to and from while it computes.
func allocatePinned(bytes int) ([]byte, error) {
	var memory unsafe.Pointer
	if err := quietly(func() error { return result(C.cuMemAllocHost(&memory, C.size_t(bytes))) }); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(memory), bytes), nil
}

func freePinned(memory []byte) error {
	return quietly(func() error { return cu.MemFreeHost(first(memory)) })
}

// graph is work that has been captured, and that one launch replays.
type graph struct{ executable C.CUgraphExec }

// capture returns what enqueue puts on the stream, none of which runs.
func capture(stream cu.Stream, enqueue func() error) (*graph, error) {
	var captured C.CUgraph
	err := quietly(func() error {
		if err := result(C.cuStreamBeginCapture(handleOf(stream), C.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)); err != nil {
			return err
		}
		return cmp.Or(enqueue(), result(C.cuStreamEndCapture(handleOf(stream), &captured)))
	})
	if captured != nil {
		defer C.cuGraphDestroy(captured)
	}
	if err != nil {
		return nil, err
	}
	var executable C.CUgraphExec
	if err := quietly(func() error { return result(C.cuGraphInstantiate(&executable, captured, 0)) }); err != nil {
		return nil, err
	}
	return &graph{executable}, nil
}

// recordInGraph records an event, during a capture, so that the host can read its time after a launch.
func recordInGraph(event cu.Event, stream cu.Stream) error {
	handle := *(*C.CUevent)(unsafe.Pointer(&event)) // its one field
	return result(C.cuEventRecordWithFlags(handle, handleOf(stream), C.CU_EVENT_RECORD_EXTERNAL))
}

func (g *graph) launch(stream cu.Stream) error {
	return result(C.cuGraphLaunch(g.executable, handleOf(stream)))
}

// destroy lets a launch that is under way finish.
func (g *graph) destroy() {
	if g != nil {
		_ = quietly(func() error { return result(C.cuGraphExecDestroy(g.executable)) }) // fails only with its GPU
	}
}
