#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/step.hpp"
#include "runtime/step_host.hpp"

namespace sluice::runtime {

/// One step of one root instance, from taking its lock to handing out the jobs that it made. Unless it is committed,
/// nothing has happened.
class UnitOfWork {
 public:
  struct Settings {
    std::string user;
    Trace trace;
    /// The instance is about to be created.
    bool is_new = false;
    /// The job that this step ends. If a worker runs it, that worker goes on with the first job that follows.
    Claim* ending = nullptr;
    /// If false, even the jobs that a caller would run at once are left to the executor.
    bool runs_jobs = true;
    /// This thread is a worker that has yet to claim its job.
    bool is_idle_worker = false;
    /// If set, the tokens for which a message may be waiting are put here, and not served at once.
    std::deque<engine::Ref>* new_subscribers = nullptr;

    bool is_on_worker() const { return is_idle_worker || (ending != nullptr && ending->slot); }
  };

  UnitOfWork(Core& core, engine::Key root, Settings settings, persistence::Locks::Guard lock);
  UnitOfWork(Core& core, engine::Key root, const Settings& settings)
      : UnitOfWork(core, root, settings,
                   settings.is_new ? core.database.locks().acquire_new(root) : core.database.locks().acquire(root)) {}
  UnitOfWork(Core& core, engine::Key root) : UnitOfWork(core, root, Settings()) {}

  engine::Step& step() { return step_; }
  engine::Instance& instance() { return *instance_; }

  /// Claims the token's job for this thread. False if it cannot run now.
  bool claim(engine::Token& token, std::shared_ptr<Slot> slot);

  /// More to write in the same commit, before the step.
  void also(persistence::Work work) { extras_.push_back(std::move(work)); }

  /// Drains the step, writes it and gives up the lock. `inspect` sees the state that is about to be written. Returns
  /// the claims that this thread must run.
  [[nodiscard]] ClaimList commit(const std::function<void()>& inspect = nullptr);
  /// True if messages that were waiting have moved an instance on since the commit.
  bool had_mail() const { return had_mail_; }

 private:
  friend class StepBatch;

  struct Offer {
    std::string lane;
    persistence::JobRef ref;
    std::optional<Time> due;
  };

  struct Subscriber {
    engine::Ref token;
    std::string message;
    std::string business_key;
  };

  bool take_effect(engine::Key root, const std::function<void(engine::Step&)>& apply);
  bool prepare();
  void plan_job(engine::Token& token);
  void write(persistence::Connection& connection);
  void publish(ClaimList& claims, std::vector<Subscriber>& subscribers);
  void serve(const std::vector<Subscriber>& subscribers, ClaimList& claims);
  ClaimList hand_out(ClaimList claims);

  Core& core_;
  Settings settings_;
  std::optional<persistence::Locks::Guard> lock_;
  StepHost host_;
  std::unique_ptr<engine::Instance> instance_;
  engine::Step step_;
  /// The steps that its effects take in other trees.
  std::list<UnitOfWork> others_;
  ClaimList claims_;
  std::vector<Offer> offers_;
  std::vector<engine::Key> cancelled_jobs_;
  std::vector<persistence::Work> extras_;
  bool had_mail_ = false;
};

}  // namespace sluice::runtime
