package cgo

/*
#include "ops.h"

// Go cannot call a function pointer.
static rc_error call_open(rc_backend* b, int32_t threads, rc_device** device, rc_traits* traits) {
  return b->open(threads, device, traits);
}
static void call_close(rc_backend* b, rc_device* d) { b->close(d); }
static rc_error call_allocate(rc_backend* b, rc_device* d, size_t bytes, uintptr_t* memory) {
  return b->allocate(d, bytes, (void**)memory);
}
static void call_release(rc_backend* b, rc_device* d, uintptr_t memory, size_t bytes) {
  b->release(d, (void*)memory, bytes);
}
static rc_error call_copy(rc_backend* b, rc_device* d, uintptr_t to, uintptr_t from, size_t bytes) {
  return b->copy(d, (void*)to, (void*)from, bytes);
}
static rc_error call_upload(rc_backend* b, rc_device* d, uintptr_t to, void* from, size_t bytes) {
  return b->copy(d, (void*)to, from, bytes);
}
static rc_error call_download(rc_backend* b, rc_device* d, void* to, uintptr_t from, size_t bytes) {
  return b->copy(d, to, (void*)from, bytes);
}
static rc_error call_packed_bytes(rc_backend* b, rc_device* d, int32_t precision, int32_t rows, int32_t cols,
                                  size_t* bytes) {
  return b->packed_bytes(d, precision, rows, cols, bytes);
}
static rc_error call_pack(rc_backend* b, rc_device* d, int32_t precision, int32_t rows, int32_t cols, int32_t type,
                          void* matrix, uintptr_t packed) {
  return b->pack(d, precision, rows, cols, type, matrix, (void*)packed);
}
static rc_error call_run(rc_backend* b, rc_device* d, rc_step* steps, size_t count, uintptr_t* buffers,
                         double* seconds) {
  return b->run(d, steps, count, buffers, seconds);
}
static const char* call_rung_name(rc_backend* b, rc_device* d, int32_t code, int32_t rung) {
  return b->rung_name(d, code, rung);
}
static int64_t call_declined(rc_backend* b, rc_device* d, int32_t code) { return b->declined(d, code); }
*/
import "C"

import (
	"errors"

	"regioncap/kernels"
)

type cpu struct {
	table  *C.rc_backend
	device *C.rc_device
	traits C.rc_traits
}

// OpenCPU starts the CPU back end with the given number of threads.
func OpenCPU(threads int) (Backend, error) {
	b := &cpu{table: (*C.rc_backend)(kernels.CPU())}
	if err := failure(C.call_open(b.table, C.int32_t(threads), &b.device, &b.traits)); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *cpu) Name() string { return "cpu (" + C.GoString(b.traits.name) + ")" }

func (b *cpu) Multiplies(precision Type) bool { return b.traits.precisions>>precision&1 != 0 }

// One photo keeps every core busy, but a token's time goes to reading weights, which captions can share.
func (b *cpu) Batch() (photos, captions int) { return 1, 24 }

func (b *cpu) Close() error {
	C.call_close(b.table, b.device)
	return nil
}

func (b *cpu) Allocate(bytes int) (Address, error) {
	var memory C.uintptr_t
	err := failure(C.call_allocate(b.table, b.device, C.size_t(bytes), &memory))
	return Address(memory), err
}

func (b *cpu) Release(memory Address, bytes int) {
	C.call_release(b.table, b.device, C.uintptr_t(memory), C.size_t(bytes))
}

func (b *cpu) Borrow(mapped []byte) (Address, bool) { return Address(first(mapped)), true }

func (b *cpu) Copy(to, from Address, bytes int) error {
	return failure(C.call_copy(b.table, b.device, C.uintptr_t(to), C.uintptr_t(from), C.size_t(bytes)))
}

func (b *cpu) Upload(to Address, from []byte) error {
	return failure(C.call_upload(b.table, b.device, C.uintptr_t(to), first(from), C.size_t(len(from))))
}

func (b *cpu) download(to []byte, from Address) error {
	return failure(C.call_download(b.table, b.device, first(to), C.uintptr_t(from), C.size_t(len(to))))
}

func (b *cpu) PackedBytes(precision Type, rows, cols int) (int, error) {
	var bytes C.size_t
	err := failure(C.call_packed_bytes(b.table, b.device, C.int32_t(precision), C.int32_t(rows), C.int32_t(cols), &bytes))
	return int(bytes), err
}

func (b *cpu) Pack(packed Address, precision Type, rows, cols int, stored Type, matrix []byte) error {
	return failure(C.call_pack(b.table, b.device, C.int32_t(precision), C.int32_t(rows), C.int32_t(cols),
		C.int32_t(stored), first(matrix), C.uintptr_t(packed)))
}

func (b *cpu) Rungs(op string) (names []string) {
	for {
		name := C.call_rung_name(b.table, b.device, codeOf(op), C.int32_t(len(names)))
		if name == nil {
			return names
		}
		names = append(names, C.GoString(name))
	}
}

func (b *cpu) Declined(op string) int { return int(C.call_declined(b.table, b.device, codeOf(op))) }

func (b *cpu) Compile(steps []Step, _ int) (Program, error) { return cpuProgram{b, steps}, nil }

type cpuProgram struct {
	cpu   *cpu
	steps []Step
}

func (cpuProgram) Workspace() int { return 0 }

func (cpuProgram) Release() {}

func (p cpuProgram) Run(call Call) error {
	return call.Turn(func(buffers []Address, _ Address) error {
		for _, input := range call.Inputs {
			if err := p.cpu.Upload(input.In(buffers), input.Host); err != nil {
				return err
			}
		}
		if err := failure(C.call_run(p.cpu.table, p.cpu.device, (*C.rc_step)(first(p.steps)), C.size_t(len(p.steps)),
			(*C.uintptr_t)(first(buffers)), (*C.double)(first(call.Seconds)))); err != nil {
			return err
		}
		for _, output := range call.Outputs {
			if err := p.cpu.download(output.Host, output.In(buffers)); err != nil {
				return err
			}
		}
		return nil
	})
}

func failure(message C.rc_error) error {
	if message == nil {
		return nil
	}
	return errors.New(C.GoString(message))
}
