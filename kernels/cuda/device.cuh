// What an op's host code works with. It is all that a rung has to include.
//
// That code runs twice for a plan: in a rehearsal, which launches nothing and measures its scratch memory, and then in
// earnest, perhaps while a graph is being captured. So it must not allocate, wait, or read the device's memory.
#pragma once

#include <algorithm>

#include "rungs.hpp"
#include "view.cuh"

namespace regioncap::cuda {

class Blas;

class Device {
 public:
  // Without a stream, this is a rehearsal.
  Device(Blas& blas, int processors, cudaStream_t stream, const uintptr_t* buffers, uintptr_t workspace)
      : blas(blas), processors(processors), stream_(stream), buffers_(buffers), workspace_(workspace) {}

  // A tensor to read.
  View view(const rc_tensor& tensor) const;
  // A tensor to write.
  View output(const rc_tensor& tensor) const;
  // A matrix that lasts until the step ends.
  View scratch(int type, int rows, int cols);
  // The same, with a row for each of like's.
  View scratch_like(const View& like, int type, int cols);

  // Calls work(stream) unless this is a rehearsal.
  template <class Work>
  void enqueue(const Work& work) const {
    if (stream_) work(stream_);
  }

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, const Grid& grid, const Arguments&... arguments) const {
    if (stream_) launch_on(stream_, kernel, grid, arguments...);
  }

  // As many of the wanted blocks as keep the GPU busy, for a kernel whose blocks stride over their work.
  unsigned enough_blocks(int64_t wanted) const { return std::clamp<int64_t>(wanted, 1, 64 * processors); }

  void start_step();
  size_t most_scratch() const { return most_scratch_; }

  Blas& blas;
  const int processors;  // streaming multiprocessors

 private:
  View resolve(const rc_tensor& tensor, bool writable) const;

  const cudaStream_t stream_;
  const uintptr_t* const buffers_;
  const uintptr_t workspace_;
  size_t scratch_ = 0, most_scratch_ = 0;
};

// The tuned rungs.
#define RC_DECLARE(op) void op(Device& device, const rc_##op&);
RC_OPS(RC_DECLARE)
#undef RC_DECLARE

// Copies between views of the same shape, in any real types.
void convert(Device& device, const View& from, const View& to);

}  // namespace regioncap::cuda
