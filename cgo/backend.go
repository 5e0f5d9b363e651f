// Package cgo is the bridge to the back ends. No Go file above it sees C or unsafe.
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
	"unsafe"

	"regioncap/kernels"
)

// Address is a place in a device's memory.
type Address uintptr

// Backend is an open device. It takes one call at a time.
type Backend struct {
	table  *C.rc_backend
	device *C.rc_device
	traits C.rc_traits
}

// OpenCPU starts the CPU back end with the given number of threads.
func OpenCPU(threads int) (*Backend, error) {
	b := &Backend{table: (*C.rc_backend)(kernels.CPU())}
	if err := failure(C.call_open(b.table, C.int32_t(threads), &b.device, &b.traits)); err != nil {
		return nil, err
	}
	return b, nil
}

// Close stops the device. Memory from Allocate must be released first.
func (b *Backend) Close() { C.call_close(b.table, b.device) }

// Name describes the hardware, as in "avx512 vnni bf16".
func (b *Backend) Name() string { return C.GoString(b.traits.name) }

// Multiplies reports whether the device has quick matrix products in the precision.
func (b *Backend) Multiplies(precision Type) bool { return b.traits.precisions>>precision&1 != 0 }

// Allocate returns device memory.
func (b *Backend) Allocate(bytes int) (Address, error) {
	var memory C.uintptr_t
	err := failure(C.call_allocate(b.table, b.device, C.size_t(bytes), &memory))
	return Address(memory), err
}

// Release frees what Allocate returned.
func (b *Backend) Release(memory Address, bytes int) {
	C.call_release(b.table, b.device, C.uintptr_t(memory), C.size_t(bytes))
}

// Borrow lets the device read part of a memory-mapped file where it lies, for as long as it stays mapped.
func (b *Backend) Borrow(mapped []byte) Address { return Address(first(mapped)) }

// Copy copies within the device.
func (b *Backend) Copy(to, from Address, bytes int) error {
	return failure(C.call_copy(b.table, b.device, C.uintptr_t(to), C.uintptr_t(from), C.size_t(bytes)))
}

// Upload copies to the device.
func (b *Backend) Upload(to Address, from []byte) error {
	return failure(C.call_upload(b.table, b.device, C.uintptr_t(to), first(from), C.size_t(len(from))))
}

// Download copies from the device.
func (b *Backend) Download(to []byte, from Address) error {
	return failure(C.call_download(b.table, b.device, first(to), C.uintptr_t(from), C.size_t(len(to))))
}

// PackedBytes is the memory that Pack needs for a matrix.
func (b *Backend) PackedBytes(precision Type, rows, cols int) (int, error) {
	var bytes C.size_t
	err := failure(C.call_packed_bytes(b.table, b.device, C.int32_t(precision), C.int32_t(rows), C.int32_t(cols), &bytes))
	return int(bytes), err
}

// Pack lays out a dense matrix, whose elements have the type stored, as the weight of a Linear.
func (b *Backend) Pack(packed Address, precision Type, rows, cols int, stored Type, matrix []byte) error {
	return failure(C.call_pack(b.table, b.device, C.int32_t(precision), C.int32_t(rows), C.int32_t(cols),
		C.int32_t(stored), first(matrix), C.uintptr_t(packed)))
}

// Run runs a plan in one call. Unless seconds is nil, it gets each step's time.
func (b *Backend) Run(steps []Step, buffers []Address, seconds []float64) error {
	return failure(C.call_run(b.table, b.device, (*C.rc_step)(first(steps)), C.size_t(len(steps)),
		(*C.uintptr_t)(first(buffers)), (*C.double)(first(seconds))))
}

// Rungs lists the kernels of one of the ops in Names. NewStep takes an index into this list.
func (b *Backend) Rungs(op string) (names []string) {
	for {
		name := C.call_rung_name(b.table, b.device, codeOf(op), C.int32_t(len(names)))
		if name == nil {
			return names
		}
		names = append(names, C.GoString(name))
	}
}

// Declined counts the steps of one of the ops in Names whose rung has left them to the first.
func (b *Backend) Declined(op string) int { return int(C.call_declined(b.table, b.device, codeOf(op))) }

// Bytes returns the memory of values, without a copy.
func Bytes[T uint8 | int32 | float32](values []T) []byte {
	return unsafe.Slice((*byte)(first(values)), len(values)*int(unsafe.Sizeof(T(0))))
}

func first[T any](values []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(values)) }

func failure(message C.rc_error) error {
	if message == nil {
		return nil
	}
	return errors.New(C.GoString(message))
}
