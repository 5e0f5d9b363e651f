#include "heap.hpp"

#include <sys/mman.h>

#include <cstring>

#include "watch.hpp"

namespace regioncap::emulator {
namespace {

void* map(uintptr_t address, size_t bytes, int protection) {
  return mmap(reinterpret_cast<void*>(address), bytes, protection,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1, 0);
}

}  // namespace

const uintptr_t Heap::kBase = reinterpret_cast<uintptr_t>(map(0, kSpan, PROT_NONE));

char* Heap::allocate(size_t bytes) {
  constexpr size_t kUnit = 64 << 10;  // whole pages, with a gap after them
  const size_t span = (bytes / kUnit + 2) * kUnit;
  if (span > kSpan - spent_ || reinterpret_cast<void*>(kBase) == MAP_FAILED) return nullptr;
  void* memory = map(kBase + spent_, bytes, PROT_READ | PROT_WRITE);
  if (memory == MAP_FAILED) return nullptr;
  sizes_[kBase + spent_] = bytes;
  spent_ += span;
  used_ += bytes;
  return static_cast<char*>(std::memset(memory, kPoison, bytes));
}

bool Heap::release(const void* address) {
  const auto found = sizes_.find(reinterpret_cast<uintptr_t>(address));
  if (found == sizes_.end()) return false;
  map(found->first, found->second, PROT_NONE);
  used_ -= found->second;
  sizes_.erase(found);
  return true;
}

void Heap::release_all() {
  while (!sizes_.empty()) release(reinterpret_cast<void*>(sizes_.begin()->first));
}

bool Heap::holds(const void* address, size_t bytes) const {
  auto found = sizes_.upper_bound(reinterpret_cast<uintptr_t>(address));
  if (found == sizes_.begin()) return bytes == 0;
  --found;
  return bytes == 0 || reinterpret_cast<uintptr_t>(address) + bytes <= found->first + found->second;
}

}  // namespace regioncap::emulator
