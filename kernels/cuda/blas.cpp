#include "blas.hpp"

#include <cublasLt.h>

#include <map>
#include <stdexcept>
#include <string>
#include <tuple>

#include "ops.h"

namespace regioncap::cuda {
namespace {

// The batch that algorithms are chosen for: more favours throughput, and fewer the time of a lone photo.
constexpr int kTypicalRows = 4096;
constexpr uint64_t kMostWorkspace = 32 << 20;  // what NVIDIA recommends for Hopper

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLASLt: ") + cublasLtGetStatusString(status));
}

cudaDataType data_type(int type) { return type == RC_FLOAT32 ? CUDA_R_32F : CUDA_R_16BF; }

cublasLtEpilogue_t epilogue_of(const Layer& layer) {
  if (layer.gelu) return layer.biased ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
  if (layer.relu) return layer.biased ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
  return layer.biased ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
}

// cuBLASLt's matrices are column-major, so it computes the transpose: out^T = weight x^T.
struct Problem {
  Problem(const Layer& layer, int rows, const void* bias) {
    check(cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue_of(layer));
    if (layer.biased) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
    const cudaDataType type = data_type(layer.type), out_type = data_type(layer.out_type);
    check(cublasLtMatrixLayoutInit(&weight, type, layer.inputs, layer.outputs, layer.inputs));
    check(cublasLtMatrixLayoutInit(&x, type, layer.inputs, rows, layer.x_stride));
    check(cublasLtMatrixLayoutInit(&out, out_type, layer.outputs, rows, layer.out_stride));
    check(cublasLtMatrixLayoutInit(&residual, out_type, layer.outputs, rows,
                                   layer.residual_stride ? layer.residual_stride : layer.out_stride));
  }

  template <class T>
  void set(cublasLtMatmulDescAttributes_t attribute, T value) {
    check(cublasLtMatmulDescSetAttribute(&product, attribute, &value, sizeof value));
  }

  cublasStatus_t admits(cublasLtHandle_t handle, const cublasLtMatmulAlgo_t& algorithm, size_t* workspace) {
    cublasLtMatmulHeuristicResult_t result{};
    const cublasStatus_t status =
        cublasLtMatmulAlgoCheck(handle, &product, &weight, &x, &residual, &out, &algorithm, &result);
    *workspace = result.workspaceSize;
    return status;
  }

  cublasLtMatmulDescOpaque_t product;
  cublasLtMatrixLayoutOpaque_t weight, x, residual, out;
};

// The best algorithm for a typical batch that also takes odd ones.
std::optional<cublasLtMatmulAlgo_t> choose(cublasLtHandle_t handle, const Layer& layer, const void* bias) {
  cublasLtMatmulPreferenceOpaque_t preference;
  check(cublasLtMatmulPreferenceInit(&preference));
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    check(cublasLtMatmulPreferenceSetAttribute(&preference, attribute, &value, sizeof value));
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMostWorkspace);
  prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t{CUBLASLT_REDUCTION_SCHEME_NONE});
  for (const auto matrix : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                            CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
    prefer(matrix, uint32_t{16});
  }

  Problem typical(layer, kTypicalRows, bias);
  cublasLtMatmulHeuristicResult_t results[8];
  int count = 0;
  const cublasStatus_t status =
      cublasLtMatmulAlgoGetHeuristic(handle, &typical.product, &typical.weight, &typical.x, &typical.residual,
                                     &typical.out, &preference, std::size(results), results, &count);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) return std::nullopt;
  check(status);
  for (const auto* result = results; result < results + count; ++result) {
    bool usable = result->state == CUBLAS_STATUS_SUCCESS;
    for (const int rows : {1, 577, 65537}) {
      size_t workspace;
      usable = usable && Problem(layer, rows, bias).admits(handle, result->algo, &workspace) == CUBLAS_STATUS_SUCCESS;
    }
    if (usable) return result->algo;
  }
  return std::nullopt;
}

struct ByFields {
  static auto fields(const Layer& l) {
    return std::tie(l.type, l.out_type, l.inputs, l.outputs, l.x_stride, l.out_stride, l.gelu, l.biased,
                    l.residual_stride, l.relu);
  }
  bool operator()(const Layer& a, const Layer& b) const { return fields(a) < fields(b); }
};

}  // namespace

struct Blas::State {
  cublasLtHandle_t handle = nullptr;
  std::map<Layer, std::optional<cublasLtMatmulAlgo_t>, ByFields> algorithms;
};

Blas::Blas() : state_(new State) { check(cublasLtCreate(&state_->handle)); }

Blas::~Blas() { cublasLtDestroy(state_->handle); }

std::optional<size_t> Blas::prepare(const Layer& layer, const Operands& operands) {
  auto known = state_->algorithms.find(layer);
  if (known == state_->algorithms.end()) {
    known = state_->algorithms.emplace(layer, choose(state_->handle, layer, operands.bias)).first;
  }
  if (!known->second) return std::nullopt;
  size_t workspace;
  check(Problem(layer, operands.rows, operands.bias).admits(state_->handle, *known->second, &workspace));
  return workspace;
}

void Blas::multiply(const Layer& layer, const Operands& operands, void* workspace, size_t bytes, CUstream_st* stream) {
  Problem problem(layer, operands.rows, operands.bias);
  const float alpha = 1, beta = operands.residual ? 1 : 0;
  check(cublasLtMatmul(state_->handle, &problem.product, &alpha, operands.weight, &problem.weight, operands.x,
                       &problem.x, &beta, operands.residual ? operands.residual : operands.out, &problem.residual,
                       operands.out, &problem.out, &*state_->algorithms.at(layer), workspace, bytes, stream));
}

}  // namespace regioncap::cuda
