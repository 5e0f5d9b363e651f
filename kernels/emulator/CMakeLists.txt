# libregioncap_emulated.so: the CUDA library's own sources, compiled by g++, with stand-ins for the driver and cuBLASLt.
# It takes only headers from the CUDA toolkit.
cmake_minimum_required(VERSION 3.22)
project(regioncap_emulator LANGUAGES CXX)

file(GLOB toolkit_headers "${CUDAToolkit_ROOT}/targets/*/include" "${CUDAToolkit_ROOT}/include")
find_path(CUDA_INCLUDE_DIR cublasLt.h HINTS ${toolkit_headers} REQUIRED)
find_package(Boost REQUIRED COMPONENTS context CONFIG)
include(../cuda/sources.cmake)
include_directories(SYSTEM "${CUDA_INCLUDE_DIR}")
link_libraries(Boost::context)
add_compile_options(-Wall -Wextra -fno-strict-aliasing -fopenmp-simd)
add_link_options(LINKER:-Bsymbolic)

# The sanitizers only report each access, to watch.cpp. Their own libraries are not linked.
function(add_watched name)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE -O1 -ffp-contract=off -Wno-unknown-pragmas -fsanitize=kernel-address,alignment
                         --param=asan-instrumentation-with-call-threshold=0 --param=asan-stack=0 --param=asan-globals=0)
endfunction()
add_watched(kernels ${REGIONCAP_KERNELS})
add_watched(planted planted.cu)

file(GLOB machine_sources CONFIGURE_DEPENDS *.cpp)
add_library(machine OBJECT ${machine_sources} ${REGIONCAP_BLAS})
target_compile_options(machine PRIVATE -O2)

add_library(regioncap_emulated MODULE)
target_link_libraries(regioncap_emulated PRIVATE machine kernels)

# The same with faulty rungs, for the emulator's own tests.
add_library(regioncap_planted MODULE EXCLUDE_FROM_ALL)
target_link_libraries(regioncap_planted PRIVATE machine kernels planted)
set_target_properties(planted PROPERTIES EXCLUDE_FROM_ALL ON)
set_target_properties(regioncap_planted PROPERTIES OUTPUT_NAME regioncap_emulated LIBRARY_OUTPUT_DIRECTORY planted)
