// The emulated GPUs and their streams. Work runs only once something waits for it, so a missing wait shows.
#pragma once

#include <cuda.h>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "heap.hpp"

namespace regioncap::emulator {

// A number from the environment variable REGIONCAP_EMULATOR_<name>, which describes the machine.
int64_t setting(const char* name, int64_t usual);

// Returns a fault, or "".
using Work = std::function<std::string()>;

}  // namespace regioncap::emulator

// A GPU, with its primary context.
struct CUctx_st {
  int references = 0;
  regioncap::emulator::Heap heap;
  std::set<CUstream> streams;
  std::string fault;  // like a real one, it fails every later call
};

struct CUgraph_st {
  std::vector<regioncap::emulator::Work> work;
  bool spoilt = false;
};

struct CUstream_st {
  // Adds work to the stream, or to the graph that it is capturing.
  void enqueue(regioncap::emulator::Work work);
  // Runs work until so much has been done in all.
  void advance(uint64_t position);
  uint64_t end() const { return done + queue.size(); }

  CUcontext gpu;
  std::deque<regioncap::emulator::Work> queue;
  uint64_t done = 0;
  std::unique_ptr<CUgraph_st> capturing;
};

namespace regioncap::emulator {

extern std::mutex machine;  // guards all of it
extern thread_local CUcontext current;
extern thread_local CUstream capturing;  // the stream whose capture this thread began

// Enqueues work for one of the library's calls, or throws.
void submit(CUstream stream, Work work);

}  // namespace regioncap::emulator
