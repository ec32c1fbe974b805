#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <sluice/error.hpp>
#include <stop_token>
#include <unordered_map>
#include <vector>

#include "engine/state/instance.hpp"
#include "runtime/jobs/dispatcher.hpp"

namespace sluice::runtime {

enum class Interruption : std::uint8_t { none, timeout, shutdown, lease_lost, cancelled };

struct CallOutcome {
  std::vector<engine::VariableWrite> writes;
  Value result;
  std::optional<BpmnError> error;
};

/// This process's right to run one attempt of a job.
struct Claim {
  persistence::JobRef ref;
  /// As it was when claimed.
  engine::Job job;
  /// Null if a caller's thread runs it.
  std::shared_ptr<Slot> slot;
  /// What its handler sees, if it calls one.
  std::unique_ptr<engine::Instance> view;
  /// Whether a caller's thread also runs the jobs that follow from it.
  bool may_go_on = true;
  std::stop_source stop;
  std::atomic<Interruption> interruption = Interruption::none;

  /// What its handler returned. Other threads may read it once `is_lingering` is set.
  std::optional<CallOutcome> outcome;
  /// Its outcome may wait a moment for the trigger, so that the two share a commit.
  std::atomic<bool> may_linger = false;
  std::atomic<bool> is_lingering = false;

  /// Asks the handler to stop. The first reason stands.
  void interrupt(Interruption reason);
  /// False if the job has been cancelled, or given to someone else.
  bool holds(const engine::Token* token) const {
    return token != nullptr && token->job && token->job->key == job.key && token->job->claims == job.claims &&
           token->job->owner == job.owner;
  }
};
using ClaimList = std::vector<std::shared_ptr<Claim>>;

/// The claims that exist in this process. A running job of ours that has none was dropped by a storage failure.
class Claims {
 public:
  std::shared_ptr<Claim> add(const persistence::JobRef& ref, const engine::Job& job, std::shared_ptr<Slot> slot,
                             std::unique_ptr<engine::Instance> view);
  ClaimList find(engine::Key job);
  void interrupt(engine::Key job, Interruption reason);
  /// A shutdown reaches only the workers.
  void interrupt_all(Interruption reason);

 private:
  std::mutex mutex_;
  std::unordered_multimap<engine::Key, std::weak_ptr<Claim>> by_job_;
};

}  // namespace sluice::runtime
