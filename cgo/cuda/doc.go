// Package cuda is the back end for NVIDIA's GPUs. Without the build tag cuda it only says that it is missing.
//
// It owns the context, memory, streams, events and graphs, through gorgonia.org/cu where that has them. The kernels are
// in libregioncap_cuda.so. Both that and the driver are opened on first use, so a program runs where there is neither.
// The further tag emulated puts the emulator in their place.
package cuda
