// Package cgo is the bridge to the back ends. No Go file above it sees C or unsafe.
package cgo

import (
	"errors"
	"unsafe"
)

// ErrOutOfMemory means that a device has no room for an allocation. It is still usable.
var ErrOutOfMemory = errors.New("out of memory")

// Address is a place in a device's memory.
type Address uintptr

// Backend is an open device. It and its programs take one call at a time, but for Program.Run.
type Backend interface {
	// Name describes the hardware, as in "cpu (avx512 vnni bf16)".
	Name() string
	// Multiplies reports whether the device has quick matrix products in the precision.
	Multiplies(precision Type) bool
	// Batch is how many photos an encoder should take in one run, and how many captions should decode together.
	Batch() (photos, captions int)
	// Close stops the device. Memory and programs must be released first.
	Close() error

	Allocate(bytes int) (Address, error)
	Release(memory Address, bytes int)
	// Borrow lets the device read part of a memory-mapped file where it lies, if it can, for as long as it stays mapped.
	Borrow(mapped []byte) (address Address, ok bool)
	// Copy copies within the device.
	Copy(to, from Address, bytes int) error
	Upload(to Address, from []byte) error

	// PackedBytes is the memory that Pack needs for a matrix.
	PackedBytes(precision Type, rows, cols int) (int, error)
	// Pack lays out a dense matrix, whose elements have the type stored, as the weight of a Linear.
	Pack(packed Address, precision Type, rows, cols int, stored Type, matrix []byte) error

	// Compile readies steps whose tensors lie in so many buffers.
	Compile(steps []Step, buffers int) (Program, error)
	// Rungs lists the kernels of one of the ops in Names. NewStep takes an index into this list.
	Rungs(op string) []string
	// Declined counts the steps of one of the ops in Names whose rung has left them to the first.
	Declined(op string) int
}

// Program is a plan's steps on one device.
type Program interface {
	// Workspace is the bytes of scratch memory that a run needs beside the steps' buffers.
	Workspace() int
	// Run is safe for concurrent use, so that one call's data can travel while another's steps run.
	Run(Call) error
	// Release frees what the program has gathered. It can still run.
	Release()
}

// Call is one run of a program.
type Call struct {
	Inputs, Outputs []Transfer
	// Seconds, unless nil, gets each step's time.
	Seconds []float64
	// Turn calls start with the device to itself, and says where the memory is for now.
	Turn func(start func(buffers []Address, workspace Address) error) error
}

// Transfer pairs memory on the host with a place in one of a program's buffers.
type Transfer struct {
	Host   []byte
	Buffer int32
	Offset int64
}

// In returns the transfer's address on the device.
func (t Transfer) In(buffers []Address) Address { return buffers[t.Buffer] + Address(t.Offset) }

// Bytes returns the memory of values, without a copy.
func Bytes[T uint8 | int32 | float32](values []T) []byte {
	return unsafe.Slice((*byte)(first(values)), len(values)*int(unsafe.Sizeof(T(0))))
}

func first[T any](values []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(values)) }
