# `go build` compiles the kernels itself. This build holds them to stricter warnings, checks other architectures, and
# gives editors a compile_commands.json. kernels/cuda and kernels/emulator are projects of their own.
cmake_minimum_required(VERSION 3.18)
project(regioncap LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Nothing is linked, and oneDNN's headers are the same on every architecture, so the host's serve a cross-compiler too.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp REQUIRED)
find_package(OpenMP REQUIRED)

file(GLOB KERNEL_SOURCES CONFIGURE_DEPENDS kernels/*.cpp)
add_library(kernels OBJECT ${KERNEL_SOURCES})
target_compile_options(kernels PRIVATE -O3 -Wall -Wextra -Werror "SHELL:-idirafter ${DNNL_INCLUDE_DIR}")
target_link_libraries(kernels PRIVATE OpenMP::OpenMP_CXX)
