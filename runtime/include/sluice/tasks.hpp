#pragma once

#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <string>

namespace sluice {

namespace runtime {
class Core;
}

/// See runtime.hpp for the options that all calls share.
struct CompleteOptions {
  /// Kept on the task, in history, and not given to the process.
  Variables local_variables;
  Variables transient_variables;
  std::string user;
  std::string idempotency_key;
  Trace trace;
};

/// User tasks.
class Tasks {
 public:
  explicit Tasks(runtime::Core& core) : core_(core) {}

  Query<UserTask> query();
  void complete(const Id& task_id, const Variables& variables = {}, const CompleteOptions& options = {});
  /// A Conflict if someone else holds it. An empty assignee releases it.
  void claim(const Id& task_id, const std::string& assignee);
  /// Hands it to someone who is to resolve it, and until then it cannot be completed. If it has no owner, its present
  /// assignee becomes that.
  void delegate(const Id& task_id, const std::string& assignee);
  /// Sets the variables and gives it back to its owner. A Conflict if it was never delegated.
  void resolve(const Id& task_id, const Variables& variables = {}, const CompleteOptions& options = {});
  void update(const Id& task_id, const TaskUpdate& update);

 private:
  runtime::Core& core_;
};

}  // namespace sluice
