// The one function table of libregioncap_cuda.so. The library only turns steps into launches: the caller owns the
// context, which must be current, and all memory, streams and graphs.
#ifndef REGIONCAP_CUDA_LIBRARY_H
#define REGIONCAP_CUDA_LIBRARY_H

#include "ops.h"

#ifdef __cplusplus
extern "C" {
#endif

// Differs, as a rule, between a program and a library that were built from different ops.
enum { RC_CUDA_CONTRACT = sizeof(rc_step) << 16 | RC_OP_COUNT << 8 | 1 };

typedef struct rc_gpu rc_gpu;
struct CUstream_st;

// A GPU takes one call at a time. An error is valid until the thread's next call.
typedef struct {
  int32_t contract;

  rc_error (*open)(int32_t processors, rc_gpu** gpu);
  void (*close)(rc_gpu* gpu);

  // Enqueues steps, and says how many bytes of the workspace they use. Without a stream it only measures that, for
  // which any addresses do. Every address is a multiple of 256.
  rc_error (*enqueue)(rc_gpu* gpu, struct CUstream_st* stream, const rc_step* steps, size_t count,
                      const uintptr_t* buffers, uintptr_t workspace, size_t* workspace_bytes);
  // Enqueues a copy of a dense matrix in another type.
  rc_error (*convert)(rc_gpu* gpu, struct CUstream_st* stream, uintptr_t to, int32_t to_type, uintptr_t from,
                      int32_t from_type, int32_t rows, int32_t cols);

  // The first int32 of buffer RC_ROW_COUNTS starts as 0, and this explains what kernels have left there.
  rc_error (*explain)(int32_t report);

  // As in rc_backend.
  const char* (*rung_name)(int32_t code, int32_t rung);
  int64_t (*declined)(rc_gpu* gpu, int32_t code);
} rc_cuda_library;

__attribute__((visibility("default"))) extern const rc_cuda_library rc_cuda;

#ifdef __cplusplus
}
#endif
#endif
