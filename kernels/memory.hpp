#pragma once

#include <cstddef>
#include <cstdint>

namespace regioncap {

constexpr int kCacheLine = 64;

constexpr int64_t divide_up(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr int64_t round_up(int64_t value, int64_t multiple) { return divide_up(value, multiple) * multiple; }

// Zeroed pages straight from the system, huge ones where it can. They take up memory only once they are touched.
void* map_pages(size_t bytes);
void unmap_pages(void* pages, size_t bytes);

// What one core has.
int64_t level2_cache_bytes();

// Temporary memory that grows to its largest use, so that a steady workload allocates nothing.
class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { unmap_pages(pages_, bytes_); }

  // Room for `count` values, aligned for any vector. What it held before may be lost.
  template <class T>
  T* get(size_t count) {
    if (count * sizeof(T) > bytes_) grow(count * sizeof(T));
    return static_cast<T*>(pages_);
  }

 private:
  void grow(size_t bytes);

  void* pages_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace regioncap
