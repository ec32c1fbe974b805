#pragma once

#include <atomic>
#include <sluice/management.hpp>

#include "engine/step.hpp"

namespace sluice::runtime {

class Core;

/// Counts what steps have done, and logs their jobs' failures, once they have committed.
class Ledger {
 public:
  explicit Ledger(const Core& core) : core_(core) {}

  void note(engine::Step& step);
  Counters counters() const { return {steps_, started_, ended_, triggers_, failures_, deaths_}; }

 private:
  const Core& core_;
  std::atomic<std::int64_t> steps_ = 0, started_ = 0, ended_ = 0, triggers_ = 0, failures_ = 0, deaths_ = 0;
};

}  // namespace sluice::runtime
