#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <sluice/audit_entry.hpp>
#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <sluice/repository.hpp>
#include <sluice/runtime.hpp>
#include <string>
#include <vector>

namespace sluice {

struct BulkResult {
  /// The dead letters after the cursor that matched when the call began.
  std::int64_t matched = 0;
  std::int64_t done = 0;
  /// Those that were dead letters no longer, or whose instance was busy or could not be changed.
  std::int64_t skipped = 0;
  /// The executions that a deletion has left stuck, and the instances that it has cancelled instead.
  std::int64_t stuck = 0;
  std::int64_t cancelled = 0;
  /// Of the jobs that were changed, or that a dry run would change.
  std::vector<Id> ids;
  /// The cursor from which to go on, if a limit was reached; else empty.
  Id next;
  /// Why the first instance that could not be changed could not.
  std::exception_ptr first_error;
  Time as_of;
  /// Set if a large retry got a head start on its jobs: the last of them is due at this time.
  std::optional<Time> due;
};

struct BulkOptions {
  /// Fills `matched` and `ids`, and for the first thousand of a deletion, `stuck` and `cancelled`.
  bool dry_run = false;
  /// The most jobs in a second; 0 for no limit.
  std::int64_t rate_per_second = 0;
  /// For a retry: they are set at each job's execution, in the commit that requeues it.
  Variables variables;
  /// For a deletion: an instance that would be left stuck is cancelled, and so are those that called it.
  bool cancel_instances = false;

  /// That of an earlier call, such as a dry run. It leaves out the jobs that have died since.
  std::optional<Time> as_of;
  /// The `next` of an earlier call.
  Id after;
  /// The call returns with a cursor after this many jobs, or at its first progress past this time.
  std::optional<std::int64_t> limit;
  std::optional<Duration> time_limit;
  /// Called every few commits, with no lock held. If it throws, the call ends, and what was done stays done.
  std::function<void(const BulkResult&)> on_progress;
};

/// One activity to one, one to several or several to one, by their ids.
struct ActivityMapping {
  std::vector<std::string> from, to;
};

struct Migration {
  Id to_definition_id;
  /// An element that no mapping names goes to the element of the same id.
  std::vector<ActivityMapping> mappings;
  /// They are set on the instance before its new events are armed.
  Variables variables;
  /// Says what would be done or refused, and changes nothing.
  bool dry_run = false;

  // For `migrate_all`: the `next` of an earlier call, and the time after which this one returns with a cursor.
  Id after;
  std::optional<Duration> time_limit;
};

struct MigrationResult {
  struct Refusal {
    Id process_instance_id;
    std::string reason;
  };

  std::int64_t matched = 0;
  std::int64_t migrated = 0;
  std::int64_t refused_count = 0;
  /// The first thousand.
  std::vector<Refusal> refused;
  /// What was done to any of the instances, as `Repairs::migrate` tells it.
  std::vector<std::string> notes;
  /// The cursor from which to go on, if the time limit was reached; else empty.
  Id next;
};

/// An operator's tools. Each change is entered in the audit trail, in the commit that makes it.
class Repairs {
 public:
  explicit Repairs(runtime::Core& core) : core_(core) {}

  /// The same tools, with this name in the audit trail.
  [[nodiscard]] Repairs as(std::string user) const;

  /// Requeues a dead letter with a full set of attempts.
  void retry(const Id& job_id);
  /// Deletes a job that is not running. True if that leaves its execution stuck, until it is resent or moved. With
  /// `cancel_instance`, the instance and those that called it are cancelled instead.
  bool delete_job(const Id& job_id, bool cancel_instance = false);

  // These take the dead letters among `jobs` in order of id, each once, in commits that hold up no other work.

  /// Of 10,000 or more with no rate, the jobs are due up to 30 seconds later, so that they do not slow the call.
  BulkResult retry(const Query<Job>& jobs, const BulkOptions& options = {});
  BulkResult delete_dead_letters(const Query<Job>& jobs, const BulkOptions& options = {});

  /// Has a triggerable task send its request again, in a new job with a new idempotency key. The execution id and the
  /// callback URL stay. An execution whose job was deleted gets that job back. Any other is a Conflict.
  void resend(const Id& execution_id);

  // See Runtime and Repository, whose calls do the same without a name.

  void suspend(const Id& process_instance_id);
  void resume(const Id& process_instance_id);
  void cancel(const Id& process_instance_id, const std::string& reason = {});
  /// As a batch of `cancel`; see Runtime::start_all. Those of one call tree are cancelled in their order. An answer is
  /// false if the instance was not running, perhaps because its caller has been cancelled.
  std::vector<CallResult<bool>> cancel_all(std::span<const Id> process_instance_ids, const std::string& reason = {});
  void suspend_definition(const Id& definition_id, const SuspendOptions& options = {});
  void resume_definition(const Id& definition_id, const SuspendOptions& options = {});
  /// Unlike Runtime's, these are audited.
  void set_variables(const Id& execution_id, const Variables& variables, Scope scope = Scope::visible,
                     WriteMode mode = WriteMode::create_or_update);
  void remove_variables(const Id& execution_id, const std::vector<std::string>& names, Scope scope = Scope::visible);
  TriggerResult trigger(const Id& execution_id, const Variables& variables = {}, StepOptions options = {});
  TriggerResult trigger(const Wait& wait, const Variables& variables = {}, StepOptions options = {});
  std::vector<CallResult<TriggerResult>> trigger_all(std::span<const TriggerCall> triggers);

  /// Cancels the tokens at the activities `from`, and starts one at each of `to`. Returns warnings, such as that of a
  /// join which can no longer fire. What cannot be done is a Conflict that says why. A dry run gives the same warnings
  /// and refusals, and runs no listener.
  std::vector<std::string> move(const Id& process_instance_id, const std::vector<std::string>& from,
                                const std::vector<std::string>& to, bool dry_run = false);
  std::vector<std::string> move_execution(const Id& execution_id, const std::vector<std::string>& to,
                                          bool dry_run = false);

  /// Puts a running instance on another definition. Returns what it did beyond giving tokens the element of the same
  /// id, such as "arms 'timeout'". What cannot be mapped is a Conflict that says why.
  std::vector<std::string> migrate(const Id& process_instance_id, const Migration& migration);
  /// Migrates each running instance of a definition. One that is refused stays as it is, and holds up no other.
  MigrationResult migrate_all(const Id& definition_id, const Migration& migration,
                              const std::function<void(const MigrationResult&)>& on_progress = nullptr);

  /// Its filters are `id`, `user`, `action`, `target`, `processInstanceId`, `businessKey`, `before` and `after`.
  Query<AuditEntry> audit();
  /// Adds an entry for something that was done by other means, in a commit of its own.
  void record(const std::string& action, const std::string& target, const std::string& detail = {});

 private:
  runtime::Core& core_;
  std::string user_;
};

}  // namespace sluice
