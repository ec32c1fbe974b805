#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <sluice/query.hpp>
#include <sluice/records.hpp>
#include <span>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

namespace sluice {

namespace runtime {
class Core;
}

struct AwaitOptions {
  Duration timeout = std::chrono::seconds(30);
  /// If set, it is enough that the instance has entered this activity, now or earlier.
  std::string activity_id;
  /// Ends the wait as its timeout would.
  std::stop_token stop;
};

// Some options are the same for each kind of call:
//
//   user             becomes `${authenticatedUserId}`
//   idempotency_key  1 to 255 bytes. The same user's call with the same key and arguments gets the first one's answer
//                    and changes nothing; with other arguments it is a KeyReused. A refused call uses up no key
//   trace            goes to the handlers that the call leads to

struct StartOptions {
  std::string business_key;
  Variables variables;
  std::string name;
  /// Seen by this step only, and not stored.
  Variables transient_variables;
  /// Also the start user and the initiator.
  std::string user;
  /// Fills the result's `variables`, as they stand after the step.
  bool return_variables = false;
  /// A Conflict if an instance of this process with this business key is running.
  bool unique_business_key = false;
  std::string idempotency_key;
  Trace trace;
  /// If set, the result is that of `Runtime::await`.
  std::optional<AwaitOptions> wait;
};

struct StepOptions {
  Variables transient_variables;
  std::string user;
  std::string idempotency_key;
  Trace trace;
};

struct BroadcastOptions {
  /// Each listener gets the signal in a job.
  bool async = false;
  std::string user;
  std::string idempotency_key;
  Trace trace;
};

/// The fields of an instance to change. Empty text clears one.
struct InstanceUpdate {
  std::optional<std::string> name, business_key, business_status;
};

/// Names a wait without its execution id. Give the instance or the business key.
struct Wait {
  Id process_instance_id;
  std::string business_key;
  /// May be left out if only one wait matches.
  std::string activity_id;
  /// Narrows a business key to one process.
  std::string process_key;
};

struct TriggerResult {
  /// True if the trigger came early: it is stored, and applies when its wait is ready.
  bool held = false;
  /// The token as it now stands, or nothing if it has ended. After a wait it has a new id.
  std::optional<Execution> execution;
};

/// The arguments of a start. Give exactly one of the first three.
struct StartCall {
  std::string process_key;
  Id definition_id;
  std::string message;
  StartOptions options;
};

/// The arguments of a trigger.
struct TriggerCall {
  /// An execution id, or a wait.
  std::variant<Id, Wait> target;
  Variables variables;
  StepOptions options;
};

/// What one call of a batch returned or threw.
template <class Answer>
struct CallResult {
  Answer answer;
  /// Null if it succeeded.
  std::exception_ptr error;

  /// The answer. Throws the error, if there is one.
  const Answer& get() const {
    if (error) std::rethrow_exception(error);
    return answer;
  }
};

/// Which variables of an execution a call means. A process instance's id is that of its own execution.
enum class Scope : std::uint8_t {
  /// Reads see the execution's own and its ancestors'. Writes go to the nearest that has the name, else the instance.
  visible,
  /// The execution's own.
  local,
  /// As `visible`, starting from the parent. A process instance has none.
  outer,
};

enum class WriteMode : std::uint8_t {
  create_or_update,
  /// A name that exists is a Conflict.
  create,
  /// A name that does not exist is a NotFound.
  update,
};

/// Running instances. A call that changes one returns once the change is on disk and every token waits or has ended.
class Runtime {
 public:
  explicit Runtime(runtime::Core& core) : core_(core) {}

  /// Starts the latest version of a process.
  ProcessInstance start(const std::string& process_key, const StartOptions& options = {});
  ProcessInstance start_definition(const Id& definition_id, const StartOptions& options = {});
  /// Starts the process whose latest version has a start event for this message.
  ProcessInstance start_by_message(const std::string& message, const StartOptions& options = {});
  /// Whichever of those three it names.
  ProcessInstance start(const StartCall& call);

  /// Waits until an instance has reached the activity, if one is given, or has ended. The result's `awaited`
  /// says which, and unless the wait timed out it has the instance's latest variables.
  ProcessInstance await(const Id& process_instance_id, const AwaitOptions& options = {});

  /// Sets the variables and moves the token on. An execution id is good for one trigger: a repeat is a NotFound, or a
  /// Conflict while the first is still held.
  TriggerResult trigger(const Id& execution_id, const Variables& variables = {}, const StepOptions& options = {});
  /// Finds the wait and triggers it. No match is a NotFound and several are a Conflict; both list the candidates.
  TriggerResult trigger(const Wait& wait, const Variables& variables = {}, const StepOptions& options = {});

  // A batch makes its calls side by side, so that they share commits, and returns their results in its own order. Each
  // is stored or fails alone. Those that name one instance or business key in the same way are made in their order.
  // Synchronous handlers run on several threads. A start in a batch cannot `wait`.

  std::vector<CallResult<ProcessInstance>> start_all(std::span<const StartCall> starts);
  std::vector<CallResult<TriggerResult>> trigger_all(std::span<const TriggerCall> triggers);

  // These return the execution as it now stands, or nothing if it has ended. One that does not wait for the event is a
  // Conflict; `event_subscriptions` finds those that do.

  std::optional<Execution> send_message(const Id& execution_id, const std::string& message,
                                        const Variables& variables = {}, const StepOptions& options = {});
  std::optional<Execution> send_signal(const Id& execution_id, const std::string& signal,
                                       const Variables& variables = {}, const StepOptions& options = {});

  /// Sends a signal to everything that listens for it, start events included. Up to 128 instances get it in one
  /// commit, and if one fails, none gets it. Beyond that it is stored and then delivered in several commits, and a
  /// listener that fails gets a failed job.
  void broadcast(const std::string& signal, const Variables& variables = {}, const BroadcastOptions& options = {});

  /// Tests an instance's conditional events. Changing a variable does that too, so this is for conditions that look at
  /// something else.
  void evaluate_conditions(const Id& process_instance_id);

  /// Ends an instance and those that it called. Its history stays. If it was called, its caller goes on.
  void delete_instance(const Id& process_instance_id, const std::string& reason = {});

  void update_instance(const Id& process_instance_id, const InstanceUpdate& update);
  /// Its jobs and timers stand still, and calls that would move or change it are a Conflict. What it is owed is not
  /// lost: the outcome of a running handler, a callback and a signal are stored and take effect on `activate`.
  /// Instances that it has called go on. A Conflict if it is in that state already.
  void suspend(const Id& process_instance_id);
  void activate(const Id& process_instance_id);

  Query<ProcessInstance> instances();
  Query<Execution> executions();
  Query<EventSubscription> event_subscriptions();
  /// The activities of an execution and of all those under it.
  std::vector<std::string> active_activities(const Id& execution_id);

  Variables variables(const Id& execution_id, Scope scope = Scope::visible);
  std::optional<Value> variable(const Id& execution_id, const std::string& name, Scope scope = Scope::visible);
  void set_variables(const Id& execution_id, const Variables& variables, Scope scope = Scope::visible,
                     WriteMode mode = WriteMode::create_or_update);
  /// A name that does not exist is a NotFound.
  void remove_variables(const Id& execution_id, const std::vector<std::string>& names, Scope scope = Scope::visible);

 private:
  runtime::Core& core_;
};

}  // namespace sluice
