#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/step.hpp"
#include "runtime/core.hpp"

namespace sluice::runtime {

/// One step of one root instance, from taking its lock to handing out the jobs that it made. Unless it is committed,
/// nothing has happened.
class UnitOfWork {
 public:
  struct Settings {
    std::string user;
    /// The instance is about to be created.
    bool is_new = false;
    /// The job that this step ends. If a worker runs it, that worker goes on with the first job that follows.
    Claim* ending = nullptr;
  };

  UnitOfWork(Core& core, engine::Key root, Settings settings);
  UnitOfWork(Core& core, engine::Key root) : UnitOfWork(core, root, Settings()) {}

  engine::Step& step() { return step_; }
  engine::Instance& instance() { return *instance_; }

  /// Claims the token's job for this thread. False if it cannot run now.
  bool claim(engine::Token& token, std::shared_ptr<Slot> slot);

  /// Drains the step, writes it and gives up the lock. `inspect` sees the state that is about to be written. Returns
  /// the claims that this thread must run.
  [[nodiscard]] ClaimList commit(const std::function<void()>& inspect = nullptr);

  /// Runs `change` on each root, in steps that share commits. It must run no handler.
  static void for_each(Core& core, std::vector<engine::Key> roots, const std::function<void(UnitOfWork&)>& change);

 private:
  struct Offer {
    std::string lane;
    persistence::JobRef ref;
    std::optional<Time> due;
  };

  bool prepare();
  void plan_job(engine::Token& token);
  void write(persistence::Connection& connection);
  ClaimList publish();

  Core& core_;
  Claim* ending_;
  std::optional<persistence::Locks::Guard> lock_;
  std::uint64_t stamp_;
  std::unique_ptr<engine::Instance> instance_;
  engine::Step step_;
  ClaimList for_this_thread_;
  ClaimList for_workers_;
  std::vector<Offer> offers_;
  std::vector<engine::Key> cancelled_jobs_;
};

}  // namespace sluice::runtime
