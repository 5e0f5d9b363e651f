//go:build cuda

package cuda

/*
#cgo CPPFLAGS: -I${SRCDIR}/../../kernels
#cgo LDFLAGS: -L${SRCDIR} -ldl -Wl,-rpath,$ORIGIN:$ORIGIN/../lib
#include <cuda.h>
#include <dlfcn.h>

#include "library.h"

CUresult rc_open_driver(void* driver);

static void* open_file(_GoString_ name) { return dlopen(_GoStringPtr(name), RTLD_NOW | RTLD_LOCAL); }
static const rc_cuda_library* find_table(void* library) { return dlsym(library, "rc_cuda"); }

// Go cannot call a function pointer.
static rc_error call_open(rc_cuda_library* l, int32_t processors, rc_gpu** gpu) { return l->open(processors, gpu); }
static void call_close(rc_cuda_library* l, rc_gpu* gpu) { l->close(gpu); }
static rc_error call_enqueue(rc_cuda_library* l, rc_gpu* gpu, CUstream stream, rc_step* steps, size_t count,
                             uintptr_t* buffers, uintptr_t workspace, size_t* workspace_bytes) {
  return l->enqueue(gpu, stream, steps, count, buffers, workspace, workspace_bytes);
}
static rc_error call_convert(rc_cuda_library* l, rc_gpu* gpu, CUstream stream, uintptr_t to, int32_t to_type,
                             uintptr_t from, int32_t from_type, int32_t rows, int32_t cols) {
  return l->convert(gpu, stream, to, to_type, from, from_type, rows, cols);
}
static rc_error call_explain(rc_cuda_library* l, int32_t report) { return l->explain(report); }
static const char* call_rung_name(rc_cuda_library* l, int32_t code, int32_t rung) { return l->rung_name(code, rung); }
static int64_t call_declined(rc_cuda_library* l, rc_gpu* gpu, int32_t code) { return l->declined(gpu, code); }
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"gorgonia.org/cu"

	"regioncap/cgo"
)

// The oldest driver that runs what the toolkit compiles.
const leastDriver = C.CUDA_VERSION / 1000 * 1000

// openFile finds a shared library as the system's loader does, which looks beside the program and in ../lib too.
func openFile(name string) (unsafe.Pointer, error) {
	runtime.LockOSThread() // dlerror is the thread's
	defer runtime.UnlockOSThread()
	if handle := C.open_file(name + "\x00"); handle != nil {
		return handle, nil
	}
	return nil, errors.New(C.GoString(C.dlerror()))
}

var openDriver = sync.OnceValue(func() error {
	driver, err := openFile(driverFile)
	if err != nil {
		return fmt.Errorf("there is no NVIDIA driver (%w): install one, or start the container with --gpus all", err)
	}
	status := C.rc_open_driver(driver)
	switch version := cu.Version(); {
	case version > 0 && version < leastDriver:
		return fmt.Errorf("the NVIDIA driver is for CUDA %d.%d: update it to one for CUDA %d", version/1000, version%1000/10, leastDriver/1000)
	case status == C.CUDA_ERROR_NO_DEVICE:
		return errors.New("the NVIDIA driver finds no GPU: see what nvidia-smi and CUDA_VISIBLE_DEVICES say")
	case status != C.CUDA_SUCCESS:
		return fmt.Errorf("the NVIDIA driver does not start (%w): see what nvidia-smi says", result(status))
	}
	return nil
})

var openLibrary = sync.OnceValues(func() (*C.rc_cuda_library, error) {
	file, err := openFile(libraryFile)
	if err != nil {
		return nil, fmt.Errorf("the CUDA kernels do not load (%w): `make cuda` puts %s beside the program", err, libraryFile)
	}
	table := C.find_table(file)
	if table == nil || table.contract != C.RC_CUDA_CONTRACT {
		return nil, fmt.Errorf("%s is from another version of this program: build both with `make cuda`", libraryFile)
	}
	return table, nil
})

// kernels is the library's state for one GPU, whose context must be current.
type kernels struct {
	table *C.rc_cuda_library
	gpu   *C.rc_gpu
}

func openKernels(processors int) (*kernels, error) {
	table, err := openLibrary()
	if err != nil {
		return nil, err
	}
	var gpu *C.rc_gpu
	if err := failure(C.call_open(table, C.int32_t(processors), &gpu)); err != nil {
		return nil, err
	}
	return &kernels{table, gpu}, nil
}

func (k *kernels) close() { C.call_close(k.table, k.gpu) }

// enqueue returns the bytes of the workspace that the steps use. With cu.NoStream it only measures that.
func (k *kernels) enqueue(stream cu.Stream, steps []cgo.Step, buffers []cgo.Address, workspace cgo.Address) (int, error) {
	var bytes C.size_t
	err := failure(C.call_enqueue(k.table, k.gpu, handleOf(stream), (*C.rc_step)(first(steps)), C.size_t(len(steps)),
		(*C.uintptr_t)(first(buffers)), C.uintptr_t(workspace), &bytes))
	return int(bytes), err
}

func (k *kernels) convert(stream cu.Stream, to cgo.Address, toType cgo.Type, from cgo.Address, fromType cgo.Type, rows, cols int) error {
	return failure(C.call_convert(k.table, k.gpu, handleOf(stream), C.uintptr_t(to), C.int32_t(toType),
		C.uintptr_t(from), C.int32_t(fromType), C.int32_t(rows), C.int32_t(cols)))
}

// explain returns the error, if any, that kernels have reported in the first row count.
func (k *kernels) explain(report int32) error {
	return failure(C.call_explain(k.table, C.int32_t(report)))
}

func (k *kernels) Rungs(op string) (names []string) {
	for {
		name := C.call_rung_name(k.table, codeOf(op), C.int32_t(len(names)))
		if name == nil {
			return names
		}
		names = append(names, C.GoString(name))
	}
}

// Declined does not count the replays of a graph.
func (k *kernels) Declined(op string) int { return int(C.call_declined(k.table, k.gpu, codeOf(op))) }

func codeOf(op string) C.int32_t { return C.int32_t(slices.Index(cgo.Names(), op)) }

func first[T any](values []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(values)) }

func failure(message C.rc_error) error {
	if message == nil {
		return nil
	}
	return errors.New(C.GoString(message))
}
