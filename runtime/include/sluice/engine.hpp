#pragma once

#include <memory>
#include <sluice/accounts.hpp>
#include <sluice/callbacks.hpp>
#include <sluice/external_jobs.hpp>
#include <sluice/handlers.hpp>
#include <sluice/history.hpp>
#include <sluice/management.hpp>
#include <sluice/messages.hpp>
#include <sluice/options.hpp>
#include <sluice/repository.hpp>
#include <sluice/runtime.hpp>
#include <sluice/tasks.hpp>
#include <string_view>

namespace sluice {

class Insight;
class Repairs;
class StartTriggers;

std::string_view version();

/// A workflow engine on one database. Every service is safe from any thread, and other engines, in this process or
/// another on the same machine, may have the same file open. A crash loses nothing that a call had acknowledged.
class Engine {
 public:
  explicit Engine(Options options);
  /// Stops the executor. No other call may be in progress.
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// Process time.
  Time now() const;

  Handlers& handlers() { return handlers_; }
  Repository& repository() { return repository_; }
  Runtime& runtime() { return runtime_; }
  Callbacks& callbacks() { return callbacks_; }
  Messages& messages() { return messages_; }
  ExternalJobs& external_jobs() { return external_jobs_; }
  Tasks& tasks() { return tasks_; }
  Management& management() { return management_; }
  History& history() { return history_; }
  Accounts& accounts() { return accounts_; }
  Executor& executor() { return executor_; }
  // <sluice/sluice.hpp> has these three, as has the header of each.
  StartTriggers& start_triggers();
  Repairs repairs();
  Insight insight();

 private:
  std::unique_ptr<runtime::Core> core_;
  Handlers handlers_{*core_};
  Repository repository_{*core_};
  Runtime runtime_{*core_};
  Callbacks callbacks_{*core_};
  Messages messages_{*core_};
  ExternalJobs external_jobs_{*core_};
  Tasks tasks_{*core_};
  Management management_{*core_};
  History history_{*core_};
  Accounts accounts_{*core_};
  Executor executor_{*core_};
};

}  // namespace sluice
