# libregioncap_cuda.so. It needs the CUDA toolkit, and neither Go nor oneDNN.
cmake_minimum_required(VERSION 3.22)
# The PTX serves newer cards, whose driver compiles it.
set(CMAKE_CUDA_ARCHITECTURES "80;90a-real" CACHE STRING "The GPUs to compile for")
option(REGIONCAP_STRICT "Fail on a warning, or on a register spill in a tuned kernel" OFF)
project(regioncap_cuda LANGUAGES CXX CUDA)

find_package(CUDAToolkit 13 REQUIRED)
include(sources.cmake)

add_library(regioncap_cuda MODULE ${REGIONCAP_KERNELS} ${REGIONCAP_BLAS})
target_compile_options(regioncap_cuda PRIVATE -O2 "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-lineinfo>")
target_link_libraries(regioncap_cuda PRIVATE CUDA::cublasLt)

if(REGIONCAP_STRICT)
  set(tuned ${REGIONCAP_KERNELS})
  list(FILTER tuned EXCLUDE REGEX "_plain\\.cu$|/rungs/[^/]*$")
  set_source_files_properties(${tuned} PROPERTIES COMPILE_OPTIONS "-Xptxas=--warn-on-spills;-Werror=all-warnings")
endif()
