// A GPU's memory. Addresses are never reused, so a stale one is always caught.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace regioncap::emulator {

class Heap {
 public:
  // Of any GPU, in use or not.
  static bool is_device(const void* address) { return reinterpret_cast<uintptr_t>(address) - kBase < kSpan; }

  // Returns poisoned memory, or null.
  char* allocate(size_t bytes);
  bool release(const void* address);
  void release_all();

  bool holds(const void* address, size_t bytes) const;
  size_t used() const { return used_; }

 private:
  static constexpr size_t kSpan = size_t{256} << 30;
  static const uintptr_t kBase;
  static inline size_t spent_ = 0;

  std::map<uintptr_t, size_t> sizes_;
  size_t used_ = 0;
};

}  // namespace regioncap::emulator
