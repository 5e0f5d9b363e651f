// The CPU's function table.
#include <oneapi/dnnl/dnnl.h>

#include <chrono>

#include "device.hpp"
#include "rungs.hpp"

struct rc_device : regioncap::Device {
  using Device::Device;
  regioncap::Rungs<Device> rungs;
  std::string failure;
};

namespace regioncap {
namespace {

// Asks oneDNN and not the processor, so that ONEDNN_MAX_CPU_ISA limits our kernels along with its own.
Processor detect_processor() {
#if defined(__x86_64__)
  const auto has = [](dnnl_cpu_isa_t isa) { return (dnnl_get_effective_cpu_isa() & isa) == isa; };
  if (has(dnnl_cpu_isa_avx512_core_bf16)) return {&avx512::kKernels, "avx512 vnni bf16", true, true, true};
  if (has(dnnl_cpu_isa_avx512_core_vnni)) return {&avx512::kKernels, "avx512 vnni", true, true, false};
  if (has(dnnl_cpu_isa_avx512_core)) return {&avx512::kKernels, "avx512", true, false, false};
  if (has(dnnl_cpu_isa_avx2)) return {&avx2::kKernels, "avx2", true, false, false};
#endif
  return {&baseline::kKernels, "baseline", false, false, false};
}

// Runs one call from Go, which no exception may reach.
template <class Call>
rc_error enter(rc_device* device, const Call& call) {
  try {
    const WithoutOpenMP serial;
    call();
    return nullptr;
  } catch (const std::exception& error) {
    return device ? (device->failure = error.what()).c_str() : "cannot start the CPU's threads";
  }
}

rc_error open(int32_t threads, rc_device** device, rc_traits* traits) {
  return enter(nullptr, [&] {
    const Processor processor = detect_processor();
    *device = new rc_device(processor, threads);
    *traits = {processor.name,
               1u << RC_FLOAT32 | unsigned{processor.bf16_dot} << RC_BFLOAT16 | unsigned{processor.int8} << RC_INT8};
  });
}

void close(rc_device* device) { delete device; }

rc_error allocate(rc_device* device, size_t bytes, void** memory) {
  return enter(device, [&] { *memory = map_pages(bytes); });
}

void release(rc_device*, void* memory, size_t bytes) { unmap_pages(memory, bytes); }

rc_error copy(rc_device*, void* to, const void* from, size_t bytes) {
  std::memcpy(to, from, bytes);
  return nullptr;
}

rc_error packed_bytes(rc_device* device, int32_t precision, int32_t rows, int32_t cols, size_t* bytes) {
  return enter(device, [&] { *bytes = device->processor.kernels->packed_bytes(*device, precision, rows, cols); });
}

rc_error pack(rc_device* device, int32_t precision, int32_t rows, int32_t cols, int32_t type, const void* matrix,
              void* packed) {
  const View view{static_cast<char*>(const_cast<void*>(matrix)), type, rows, cols, cols};
  return enter(device, [&] { device->processor.kernels->pack(*device, precision, view, static_cast<char*>(packed)); });
}

rc_error run(rc_device* device, const rc_step* steps, size_t count, const uintptr_t* buffers, double* seconds) {
  using Clock = std::chrono::steady_clock;
  device->buffers = buffers;
  return enter(device, [&] {
    for (size_t i = 0; i < count; ++i) {
      const auto start = seconds ? Clock::now() : Clock::time_point{};
      if (!device->rungs.run(*device, steps[i])) device->processor.kernels->run(*device, steps[i]);
      if (seconds) seconds[i] = std::chrono::duration<double>(Clock::now() - start).count();
    }
  });
}

const char* rung_name(rc_device*, int32_t code, int32_t rung) { return Rungs<Device>::name(code, rung); }

int64_t declined(rc_device* device, int32_t code) { return device->rungs.declined(code); }

constexpr rc_backend kBackend{open, close, allocate, release, copy, packed_bytes, pack, run, rung_name, declined};

}  // namespace
}  // namespace regioncap

const rc_backend* rc_cpu_backend() { return &regioncap::kBackend; }
