#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace regioncap {
namespace {

constexpr size_t kHugePage = 2 << 20;

}  // namespace

void* map_pages(size_t bytes) {
  // Only aligned ranges get huge pages, so map one too many and trim both ends.
  const size_t length = round_up(bytes, kHugePage);
  void* mapped = mmap(nullptr, length + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::runtime_error("out of memory for " + std::to_string(length >> 20) + " MiB");
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  char* pages = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(pages + length, kHugePage - lead);
  if (bytes >= kHugePage / 8) madvise(pages, length, MADV_HUGEPAGE);
  return pages;
}

void unmap_pages(void* pages, size_t bytes) {
  if (pages != nullptr) munmap(pages, round_up(bytes, kHugePage));
}

int64_t level2_cache_bytes() {
  constexpr int64_t kSmallestCommon = 256 << 10;  // for systems that do not say
  static const int64_t bytes = std::max<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), kSmallestCommon);
  return bytes;
}

void Scratch::grow(size_t bytes) {
  bytes += bytes / 4;
  void* larger = map_pages(bytes);
  unmap_pages(pages_, bytes_);
  pages_ = larger;
  bytes_ = bytes;
}

}  // namespace regioncap
