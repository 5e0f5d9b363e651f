//go:build cuda && emulated

package cuda

const driverFile, libraryFile = "libregioncap_emulated.so", "libregioncap_emulated.so"
