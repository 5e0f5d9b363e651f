// clang-format off
//go:build cuda

// clang-format on

// Stands in for -lcuda, so that a program starts without a driver. The functions that we use go to the driver once
// rc_open_driver has found it.
#include <cuda.h>
#include <dlfcn.h>

#define USED(X)                                                                            \
  X(cuDriverGetVersion, (int* a), (a))                                                     \
  X(cuGetErrorString, (CUresult a, const char** b), (a, b))                                \
  X(cuDeviceGetCount, (int* a), (a))                                                       \
  X(cuDeviceGet, (CUdevice * a, int b), (a, b))                                            \
  X(cuDeviceGetName, (char* a, int b, CUdevice c), (a, b, c))                              \
  X(cuDeviceGetAttribute, (int* a, CUdevice_attribute b, CUdevice c), (a, b, c))           \
  X(cuDevicePrimaryCtxRetain, (CUcontext * a, CUdevice b), (a, b))                         \
  X(cuDevicePrimaryCtxRelease, (CUdevice a), (a))                                          \
  X(cuCtxSetCurrent, (CUcontext a), (a))                                                   \
  X(cuMemGetInfo, (size_t * a, size_t * b), (a, b))                                        \
  X(cuMemAlloc, (CUdeviceptr * a, size_t b), (a, b))                                       \
  X(cuMemFree, (CUdeviceptr a), (a))                                                       \
  X(cuMemAllocHost, (void** a, size_t b), (a, b))                                          \
  X(cuMemFreeHost, (void* a), (a))                                                         \
  X(cuMemcpyHtoDAsync, (CUdeviceptr a, const void* b, size_t c, CUstream d), (a, b, c, d)) \
  X(cuMemcpyDtoHAsync, (void* a, CUdeviceptr b, size_t c, CUstream d), (a, b, c, d))       \
  X(cuMemcpyDtoDAsync, (CUdeviceptr a, CUdeviceptr b, size_t c, CUstream d), (a, b, c, d)) \
  X(cuStreamCreate, (CUstream * a, unsigned b), (a, b))                                    \
  X(cuStreamDestroy, (CUstream a), (a))                                                    \
  X(cuStreamSynchronize, (CUstream a), (a))                                                \
  X(cuStreamWaitEvent, (CUstream a, CUevent b, unsigned c), (a, b, c))                     \
  X(cuEventCreate, (CUevent * a, unsigned b), (a, b))                                      \
  X(cuEventDestroy, (CUevent a), (a))                                                      \
  X(cuEventRecord, (CUevent a, CUstream b), (a, b))                                        \
  X(cuEventRecordWithFlags, (CUevent a, CUstream b, unsigned c), (a, b, c))                \
  X(cuEventSynchronize, (CUevent a), (a))                                                  \
  X(cuEventElapsedTime, (float* a, CUevent b, CUevent c), (a, b, c))                       \
  X(cuStreamBeginCapture, (CUstream a, CUstreamCaptureMode b), (a, b))                     \
  X(cuStreamEndCapture, (CUstream a, CUgraph * b), (a, b))                                 \
  X(cuGraphInstantiate, (CUgraphExec * a, CUgraph b, unsigned long long c), (a, b, c))     \
  X(cuGraphLaunch, (CUgraphExec a, CUstream b), (a, b))                                    \
  X(cuGraphDestroy, (CUgraph a), (a))                                                      \
  X(cuGraphExecDestroy, (CUgraphExec a), (a))

// cuda.h turns many names into versioned ones, such as cuMemAlloc_v2.
#define SYMBOL(name) QUOTE(name)
#define QUOTE(name) #name

#define FORWARD(name, parameters, arguments) \
  static __typeof__(name)* real_##name;      \
  CUresult name parameters { return real_##name ? real_##name arguments : CUDA_ERROR_NOT_FOUND; }
USED(FORWARD)

// gorgonia.org/cu calls this as the program starts, and exits if it fails.
CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }

// Returns what the driver's own cuInit does. A function that an old driver lacks fails when it is called.
CUresult rc_open_driver(void* driver) {
#define FIND(name, parameters, arguments) real_##name = dlsym(driver, SYMBOL(name));
  USED(FIND)
  __typeof__(cuInit)* init = dlsym(driver, "cuInit");
  return init ? init(0) : CUDA_ERROR_NOT_FOUND;
}

// gorgonia.org/cu refers to the rest, and we never reach them.
static CUresult refuse(void) { return CUDA_ERROR_NOT_SUPPORTED; }
#define NO(name) CUresult unused_##name(void) __asm__(SYMBOL(name)) __attribute__((alias("refuse")));

// clang-format off
NO(cuArray3DCreate) NO(cuArray3DGetDescriptor) NO(cuArrayCreate) NO(cuArrayDestroy) NO(cuArrayGetDescriptor)
NO(cuCtxCreate) NO(cuCtxDestroy) NO(cuCtxDisablePeerAccess) NO(cuCtxEnablePeerAccess) NO(cuCtxGetApiVersion)
NO(cuCtxGetCacheConfig) NO(cuCtxGetCurrent) NO(cuCtxGetDevice) NO(cuCtxGetFlags) NO(cuCtxGetLimit)
NO(cuCtxGetSharedMemConfig) NO(cuCtxGetStreamPriorityRange) NO(cuCtxPopCurrent) NO(cuCtxPushCurrent)
NO(cuCtxResetPersistingL2Cache) NO(cuCtxSetCacheConfig) NO(cuCtxSetLimit) NO(cuCtxSetSharedMemConfig)
NO(cuCtxSynchronize) NO(cuDeviceCanAccessPeer) NO(cuDeviceGetP2PAttribute) NO(cuDeviceGetUuid)
NO(cuDevicePrimaryCtxGetState) NO(cuDevicePrimaryCtxReset) NO(cuDevicePrimaryCtxSetFlags) NO(cuDeviceTotalMem)
NO(cuEventQuery) NO(cuFuncGetAttribute) NO(cuFuncSetCacheConfig) NO(cuFuncSetSharedMemConfig)
NO(cuGraphAddChildGraphNode) NO(cuGraphAddDependencies) NO(cuGraphAddEmptyNode) NO(cuGraphAddHostNode)
NO(cuGraphAddKernelNode) NO(cuGraphAddMemcpyNode) NO(cuGraphAddMemsetNode) NO(cuGraphClone) NO(cuGraphCreate)
NO(cuGraphDestroyNode) NO(cuGraphGetEdges) NO(cuLaunchKernel) NO(cuLinkAddData) NO(cuLinkAddFile) NO(cuLinkComplete)
NO(cuLinkCreate) NO(cuLinkDestroy) NO(cuMemAdvise) NO(cuMemAllocManaged) NO(cuMemAllocPitch) NO(cuMemGetAddressRange)
NO(cuMemPrefetchAsync) NO(cuMemcpy) NO(cuMemcpy2D) NO(cuMemcpy2DAsync) NO(cuMemcpy2DUnaligned) NO(cuMemcpy3D)
NO(cuMemcpy3DAsync) NO(cuMemcpy3DPeer) NO(cuMemcpy3DPeerAsync) NO(cuMemcpyAsync) NO(cuMemcpyAtoA) NO(cuMemcpyAtoD)
NO(cuMemcpyAtoH) NO(cuMemcpyAtoHAsync) NO(cuMemcpyDtoA) NO(cuMemcpyDtoD) NO(cuMemcpyDtoH) NO(cuMemcpyHtoA)
NO(cuMemcpyHtoAAsync) NO(cuMemcpyHtoD) NO(cuMemcpyPeer) NO(cuMemcpyPeerAsync) NO(cuMemsetD16) NO(cuMemsetD16Async)
NO(cuMemsetD2D16) NO(cuMemsetD2D16Async) NO(cuMemsetD2D32) NO(cuMemsetD2D32Async) NO(cuMemsetD2D8) NO(cuMemsetD2D8Async)
NO(cuMemsetD32) NO(cuMemsetD32Async) NO(cuMemsetD8) NO(cuMemsetD8Async) NO(cuModuleGetFunction) NO(cuModuleGetGlobal)
NO(cuModuleGetSurfRef) NO(cuModuleGetTexRef) NO(cuModuleLoad) NO(cuModuleLoadData) NO(cuModuleLoadDataEx)
NO(cuModuleLoadFatBinary) NO(cuModuleUnload) NO(cuOccupancyMaxActiveBlocksPerMultiprocessor)
NO(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags) NO(cuPointerGetAttribute) NO(cuPointerSetAttribute)
NO(cuStreamAttachMemAsync) NO(cuStreamCreateWithPriority) NO(cuStreamGetFlags) NO(cuStreamGetPriority) NO(cuStreamQuery)
NO(cuStreamWaitValue32) NO(cuStreamWriteValue32) NO(cuSurfRefGetArray) NO(cuSurfRefSetArray) NO(cuTexRefGetAddress)
NO(cuTexRefGetAddressMode) NO(cuTexRefGetArray) NO(cuTexRefGetBorderColor) NO(cuTexRefGetFilterMode)
NO(cuTexRefGetFlags) NO(cuTexRefGetFormat) NO(cuTexRefGetMaxAnisotropy) NO(cuTexRefSetAddress) NO(cuTexRefSetAddress2D)
NO(cuTexRefSetAddressMode) NO(cuTexRefSetArray) NO(cuTexRefSetBorderColor) NO(cuTexRefSetFilterMode)
NO(cuTexRefSetFlags) NO(cuTexRefSetFormat) NO(cuTexRefSetMaxAnisotropy) NO(cuTexRefSetMipmapFilterMode)
NO(cuTexRefSetMipmapLevelBias) NO(cuTexRefSetMipmapLevelClamp)
    // clang-format on
