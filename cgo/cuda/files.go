//go:build cuda && !emulated

package cuda

const driverFile, libraryFile = "libcuda.so.1", "libregioncap_cuda.so"
