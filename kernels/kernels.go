// Package kernels holds ops.h, the list of ops that every back end implements, and the CPU back end.
//
// The sources sit directly in this folder because Go's build cache sees no others. Each isa_*.cpp compiles the
// kernels that vectorized.hpp lists for one instruction set, and backend.cpp picks among them at run time.
package kernels

// #cgo CXXFLAGS: -std=c++17 -O3
// #cgo LDFLAGS: -ldnnl -lgomp
// #include "ops.h"
import "C"

import "unsafe"

// CPU returns the CPU's function table, an rc_backend.
func CPU() unsafe.Pointer { return unsafe.Pointer(C.rc_cpu_backend()) }
