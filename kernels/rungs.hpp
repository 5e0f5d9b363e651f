// Rungs are other kernels for an op, which a step can ask for in place of the tuned one. Every back end shares this
// registry, each with its own type of device.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "ops.h"

// Registers `bool kernel(Device&, const rc_<op>&)`, which returns false, before it writes anything, to decline a step.
#define RC_RUNG(op_name, name, kernel)                            \
  [[maybe_unused]] static const bool rc_rung_##op_name##_##name = \
      ::regioncap::add_rung<kernel, &decltype(rc_step::op)::op_name>(kernel, rc_code_##op_name, #name)

namespace regioncap {

template <class Device>
class Rungs {
 public:
  struct Rung {
    const char* name;
    bool (*run)(Device& device, const rc_step& step);
  };

  // Keeps names in order, so that a rung's number does not depend on the linker.
  static void add(int code, Rung rung) {
    std::vector<Rung>& rungs = of(code);
    const auto before = [](const Rung& a, const Rung& b) { return std::strcmp(a.name, b.name) < 0; };
    rungs.insert(std::upper_bound(rungs.begin(), rungs.end(), rung, before), rung);
  }

  // As rc_backend::rung_name.
  static const char* name(int code, size_t number) {
    return number == 0 ? "tuned" : number <= of(code).size() ? of(code)[number - 1].name : nullptr;
  }

  // Runs the rung that a step asks for. If this returns false, the tuned kernel has to run.
  bool run(Device& device, const rc_step& step) {
    if (step.rung == 0) return false;
    const bool accepted = of(step.code).at(step.rung - 1).run(device, step);
    declined_[step.code] += !accepted;
    return accepted;
  }

  int64_t declined(int code) const { return declined_[code]; }

 private:
  static std::vector<Rung>& of(int code) {
    static std::array<std::vector<Rung>, RC_OP_COUNT> all;
    return all[code];
  }

  std::array<int64_t, RC_OP_COUNT> declined_{};
};

template <auto kernel, auto member, class Device, class Op>
bool add_rung(bool (*)(Device&, const Op&), int code, const char* name) {
  Rungs<Device>::add(code, {name, [](Device& device, const rc_step& step) { return kernel(device, step.op.*member); }});
  return true;
}

}  // namespace regioncap
